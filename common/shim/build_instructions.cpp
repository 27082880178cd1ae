// Creates instructions for `llvm::Builder`.
//
// Nothing here folds inside a function, so one request is one instruction. Every function checks its
// operands by the verifier's rules and returns null if they are ill-typed.

#include <llvm/IR/ConstantFold.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace {

// Where the next instruction goes. Without a block, instructions are evaluated to constants.
struct Cursor {
  BasicBlock *block;
  Instruction *before;
  Metadata *location;
};

Constant *evaluate(Instruction &inst) {
  SmallVector<Constant *, 4> operands;
  for (Value *operand : inst.operands()) {
    auto *constant = dyn_cast<Constant>(operand);
    if (!constant)
      return nullptr;
    operands.push_back(constant);
  }
  unsigned opcode = inst.getOpcode();
  if (inst.isBinaryOp())
    return ConstantExpr::isSupportedBinOp(opcode) ? ConstantExpr::get(opcode, operands[0], operands[1])
                                                  : ConstantFoldBinaryInstruction(opcode, operands[0], operands[1]);
  if (inst.isCast())
    return ConstantExpr::isSupportedCastOp(opcode) ? ConstantExpr::getCast(opcode, operands[0], inst.getType())
                                                   : ConstantFoldCastInstruction(opcode, operands[0], inst.getType());
  switch (opcode) {
  case Instruction::FNeg:
    return ConstantFoldUnaryInstruction(opcode, operands[0]);
  case Instruction::ICmp:
  case Instruction::FCmp:
    return ConstantFoldCompareInstruction(cast<CmpInst>(inst).getPredicate(), operands[0], operands[1]);
  case Instruction::Select:
    return ConstantFoldSelectInstruction(operands[0], operands[1], operands[2]);
  case Instruction::GetElementPtr: {
    auto &gep = cast<GetElementPtrInst>(inst);
    return ConstantExpr::getGetElementPtr(gep.getSourceElementType(), operands[0], ArrayRef(operands).drop_front(),
                                          gep.getNoWrapFlags());
  }
  case Instruction::ExtractElement:
    return ConstantFoldExtractElementInstruction(operands[0], operands[1]);
  case Instruction::InsertElement:
    return ConstantFoldInsertElementInstruction(operands[0], operands[1], operands[2]);
  case Instruction::ShuffleVector:
    return ConstantFoldShuffleVectorInstruction(operands[0], operands[1],
                                                cast<ShuffleVectorInst>(inst).getShuffleMask());
  case Instruction::ExtractValue:
    return ConstantFoldExtractValueInstruction(operands[0], cast<ExtractValueInst>(inst).getIndices());
  case Instruction::InsertValue:
    return ConstantFoldInsertValueInstruction(operands[0], operands[1], cast<InsertValueInst>(inst).getIndices());
  default:
    return nullptr;
  }
}

Value *place(const Cursor &at, Instruction *inst) {
  if (!at.block) {
    Constant *constant = evaluate(*inst);
    inst->deleteValue();
    return constant;
  }
  if (at.location)
    inst->setDebugLoc(dyn_cast<DILocation>(at.location));
  inst->insertInto(at.block, at.before ? at.before->getIterator() : at.block->end());
  return inst;
}

bool can_terminate(const Cursor &at) { return at.block && !at.before && !at.block->getTerminator(); }

bool is_data(Type *type) { return type->isFirstClassType() && !type->isLabelTy() && !type->isMetadataTy(); }

// The given alignment, or the type's own for 0. Empty if the type has no size or the number is no alignment.
MaybeAlign alignment(const Cursor &at, Type *type, uint32_t bytes) {
  if (!at.block || !type->isSized() || (bytes & (bytes - 1)))
    return std::nullopt;
  return bytes ? Align(bytes) : at.block->getDataLayout().getABITypeAlign(type);
}

// In the order of the Rust enums.
constexpr Instruction::BinaryOps BINARY[] = {
    Instruction::Add,  Instruction::Sub,  Instruction::Mul,  Instruction::UDiv, Instruction::SDiv, Instruction::URem,
    Instruction::SRem, Instruction::Shl,  Instruction::LShr, Instruction::AShr, Instruction::And,  Instruction::Or,
    Instruction::Xor,  Instruction::FAdd, Instruction::FSub, Instruction::FMul, Instruction::FDiv, Instruction::FRem};
constexpr unsigned FIRST_FLOAT_BINARY = 13;
constexpr Instruction::CastOps CASTS[] = {
    Instruction::Trunc,    Instruction::ZExt,     Instruction::SExt,    Instruction::FPToUI,  Instruction::FPToSI,
    Instruction::UIToFP,   Instruction::SIToFP,   Instruction::FPTrunc, Instruction::FPExt,   Instruction::PtrToInt,
    Instruction::IntToPtr, Instruction::BitCast,  Instruction::AddrSpaceCast};

} // namespace

extern "C" {

Value *spivot_build_binary(const Cursor &at, uint32_t op, Value *left, Value *right) {
  Type *type = left->getType();
  if (type != right->getType() || !(op < FIRST_FLOAT_BINARY ? type->isIntOrIntVectorTy() : type->isFPOrFPVectorTy()))
    return nullptr;
  return place(at, BinaryOperator::Create(BINARY[op], left, right));
}

Value *spivot_build_fneg(const Cursor &at, Value *operand) {
  return operand->getType()->isFPOrFPVectorTy() ? place(at, UnaryOperator::CreateFNeg(operand)) : nullptr;
}

Value *spivot_build_freeze(const Cursor &at, Value *operand) {
  return is_data(operand->getType()) ? place(at, new FreezeInst(operand)) : nullptr;
}

Value *spivot_build_cast(const Cursor &at, uint32_t op, Value *operand, Type *to) {
  Type *from = operand->getType();
  auto castable = [](Type *type) {
    return type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy() || type->isPtrOrPtrVectorTy();
  };
  if (!castable(from) || !castable(to) || !CastInst::castIsValid(CASTS[op], from, to))
    return nullptr;
  return place(at, CastInst::Create(CASTS[op], operand, to));
}

Value *spivot_build_compare(const Cursor &at, uint32_t code, Value *left, Value *right) {
  auto predicate = CmpInst::Predicate(code);
  Type *type = left->getType();
  if (type != right->getType())
    return nullptr;
  if (CmpInst::isFPPredicate(predicate))
    return type->isFPOrFPVectorTy() ? place(at, new FCmpInst(predicate, left, right)) : nullptr;
  bool comparable = type->isIntOrIntVectorTy() || type->isPtrOrPtrVectorTy();
  return comparable ? place(at, new ICmpInst(predicate, left, right)) : nullptr;
}

Value *spivot_build_select(const Cursor &at, Value *condition, Value *yes, Value *no) {
  if (!is_data(yes->getType()) || SelectInst::areInvalidOperands(condition, yes, no))
    return nullptr;
  return place(at, SelectInst::Create(condition, yes, no));
}

Value *spivot_build_gep(const Cursor &at, Type *source, Value *base, Value *const *first, size_t count,
                        bool in_bounds) {
  ArrayRef indices(first, count);
  if (!base->getType()->isPtrOrPtrVectorTy() || !source->isSized())
    return nullptr;
  auto *lanes = dyn_cast<VectorType>(base->getType());
  for (Value *index : indices) {
    if (!index->getType()->isIntOrIntVectorTy())
      return nullptr;
    if (auto *vector = dyn_cast<VectorType>(index->getType())) {
      if (lanes && lanes->getElementCount() != vector->getElementCount())
        return nullptr;
      lanes = vector;
    }
  }
  if (!GetElementPtrInst::getIndexedType(source, indices))
    return nullptr;
  auto flags = in_bounds ? GEPNoWrapFlags::inBounds() : GEPNoWrapFlags::none();
  return place(at, GetElementPtrInst::Create(source, base, indices, flags));
}

Value *spivot_build_alloca(const Cursor &at, Type *type, Value *count, uint32_t bytes) {
  MaybeAlign align = alignment(at, type, bytes);
  if (!align || (count && !count->getType()->isIntegerTy()))
    return nullptr;
  return place(at, new AllocaInst(type, 0, count, *align));
}

Value *spivot_build_load(const Cursor &at, Type *type, Value *pointer, uint32_t bytes, bool is_volatile) {
  MaybeAlign align = alignment(at, type, bytes);
  if (!align || !pointer->getType()->isPointerTy())
    return nullptr;
  return place(at, new LoadInst(type, pointer, "", is_volatile, *align));
}

Value *spivot_build_store(const Cursor &at, Value *value, Value *pointer, uint32_t bytes, bool is_volatile) {
  MaybeAlign align = alignment(at, value->getType(), bytes);
  if (!align || !pointer->getType()->isPointerTy())
    return nullptr;
  return place(at, new StoreInst(value, pointer, is_volatile, *align));
}

// Without a signature, the callee must be a function or inline assembly, and its own is used.
Value *spivot_build_call(const Cursor &at, Type *signature, Value *callee, Value *const *first, size_t count) {
  auto *function = dyn_cast<Function>(callee);
  auto *assembly = dyn_cast<InlineAsm>(callee);
  FunctionType *own = function ? function->getFunctionType() : assembly ? assembly->getFunctionType() : nullptr;
  FunctionType *type = signature ? dyn_cast<FunctionType>(signature) : own;
  if (!at.block || !type || !callee->getType()->isPointerTy() || (assembly && type != own))
    return nullptr;
  if (function && function->getCallingConv() == CallingConv::SPIR_KERNEL)
    return nullptr;
  if (count < type->getNumParams() || (count > type->getNumParams() && !type->isVarArg()))
    return nullptr;
  for (size_t i = 0; i < count; i++)
    if (i < type->getNumParams() ? first[i]->getType() != type->getParamType(i) : !is_data(first[i]->getType()))
      return nullptr;
  CallInst *call = CallInst::Create(type, callee, ArrayRef(first, count));
  if (!assembly)
    call->setCallingConv(function ? function->getCallingConv() : CallingConv::ID(CallingConv::SPIR_FUNC));
  if (function && type == own && !function->isIntrinsic())
    call->setAttributes(function->getAttributes());
  return place(at, call);
}

Value *spivot_build_extract_element(const Cursor &at, Value *vector, Value *index) {
  if (!ExtractElementInst::isValidOperands(vector, index))
    return nullptr;
  return place(at, ExtractElementInst::Create(vector, index));
}

Value *spivot_build_insert_element(const Cursor &at, Value *vector, Value *element, Value *index) {
  if (!InsertElementInst::isValidOperands(vector, element, index))
    return nullptr;
  return place(at, InsertElementInst::Create(vector, element, index));
}

Value *spivot_build_shuffle(const Cursor &at, Value *left, Value *right, const int *first, size_t count) {
  ArrayRef mask(first, count);
  if (mask.empty() || any_of(mask, [](int lane) { return lane < PoisonMaskElem; }) ||
      !ShuffleVectorInst::isValidOperands(left, right, mask))
    return nullptr;
  return place(at, new ShuffleVectorInst(left, right, mask));
}

Value *spivot_build_extract_value(const Cursor &at, Value *aggregate, const unsigned *first, size_t count) {
  ArrayRef path(first, count);
  if (path.empty() || !ExtractValueInst::getIndexedType(aggregate->getType(), path))
    return nullptr;
  return place(at, ExtractValueInst::Create(aggregate, path));
}

Value *spivot_build_insert_value(const Cursor &at, Value *aggregate, Value *member, const unsigned *first,
                                 size_t count) {
  ArrayRef path(first, count);
  if (path.empty() || ExtractValueInst::getIndexedType(aggregate->getType(), path) != member->getType())
    return nullptr;
  return place(at, InsertValueInst::Create(aggregate, member, path));
}

Value *spivot_build_phi(const Cursor &at, Type *type, uint32_t edges) {
  if (!can_terminate(at) || !is_data(type) || !(at.block->empty() || isa<PHINode>(at.block->back())))
    return nullptr;
  return place(at, PHINode::Create(type, edges));
}

bool spivot_build_incoming(Value *node, Value *value, BasicBlock *from) {
  auto *phi = dyn_cast<PHINode>(node);
  if (!phi || phi->getType() != value->getType())
    return false;
  phi->addIncoming(value, from);
  return true;
}

Value *spivot_build_branch(const Cursor &at, BasicBlock *to) {
  return can_terminate(at) ? place(at, BranchInst::Create(to)) : nullptr;
}

Value *spivot_build_branch_if(const Cursor &at, Value *condition, BasicBlock *yes, BasicBlock *no) {
  if (!can_terminate(at) || !condition->getType()->isIntegerTy(1))
    return nullptr;
  return place(at, BranchInst::Create(yes, no, condition));
}

Value *spivot_build_switch(const Cursor &at, Value *selector, BasicBlock *otherwise, Value *const *labels,
                           BasicBlock *const *targets, size_t count) {
  if (!can_terminate(at) || !selector->getType()->isIntegerTy())
    return nullptr;
  SmallPtrSet<Value *, 32> seen;
  for (Value *label : ArrayRef(labels, count))
    if (!isa<ConstantInt>(label) || label->getType() != selector->getType() || !seen.insert(label).second)
      return nullptr;
  SwitchInst *inst = SwitchInst::Create(selector, otherwise, count);
  for (size_t i = 0; i < count; i++)
    inst->addCase(cast<ConstantInt>(labels[i]), targets[i]);
  return place(at, inst);
}

Value *spivot_build_return(const Cursor &at, Value *value) {
  if (!can_terminate(at))
    return nullptr;
  Type *expected = at.block->getParent()->getReturnType();
  if (value ? value->getType() != expected || expected->isVoidTy() : !expected->isVoidTy())
    return nullptr;
  return place(at, ReturnInst::Create(at.block->getContext(), value));
}

Value *spivot_build_unreachable(const Cursor &at) {
  return can_terminate(at) ? place(at, new UnreachableInst(at.block->getContext())) : nullptr;
}

void spivot_build_wrap_flags(Value *value, bool no_signed_wrap, bool no_unsigned_wrap) {
  auto *inst = dyn_cast<BinaryOperator>(value);
  if (!inst || !isa<OverflowingBinaryOperator>(inst))
    return;
  if (no_signed_wrap)
    inst->setHasNoSignedWrap();
  if (no_unsigned_wrap)
    inst->setHasNoUnsignedWrap();
}

// The first instruction of the block that is not an alloca.
Instruction *spivot_build_after_allocas(BasicBlock *block) {
  for (Instruction &inst : *block)
    if (!isa<AllocaInst>(inst))
      return &inst;
  return nullptr;
}

// The alloca that the bytes at the pointer cover, if that shows within a few steps.
Value *spivot_build_underlying_alloca(Value *pointer, uint64_t bytes) {
  for (int step = 0; step < 8 && !isa<AllocaInst>(pointer); step++) {
    if (auto *gep = dyn_cast<GetElementPtrInst>(pointer); gep && gep->hasAllZeroIndices())
      pointer = gep->getPointerOperand();
    else if (auto *cast = dyn_cast<AddrSpaceCastInst>(pointer))
      pointer = cast->getPointerOperand();
  }
  auto *variable = dyn_cast<AllocaInst>(pointer);
  if (!variable)
    return nullptr;
  std::optional<TypeSize> size = variable->getAllocationSize(variable->getDataLayout());
  return !size || size->getFixedValue() <= bytes ? variable : nullptr;
}

} // extern "C"
