// Describes types, constants, globals and instructions as flat records, which llvm/inspect/ mirrors.

#include "llvm-c/Core.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace {

template <typename T> struct Span {
  const T *data = nullptr;
  size_t length = 0;
};

Span<char> span(StringRef text) { return {text.data(), text.size()}; }
template <typename T> Span<T> span(ArrayRef<T> items) { return {items.data(), items.size()}; }

enum class TypeKind : uint32_t {
  Void, Integer, Half, BFloat, Float, Double, Pointer, Vector, Array, Struct, Opaque, Function, Target, Metadata, Other
};

struct TypeRecord {
  TypeKind kind;
  bool flag;
  uint64_t number, size, alignment;
  Span<char> name;
  Span<Type *> children;
  Span<unsigned> integers;
};

enum class ConstantKind : uint32_t { Bits, Null, Undefined, Aggregate, Data, Alias, Expression, Asm, Metadata, Other };

struct ConstantRecord {
  ConstantKind kind;
  bool sideEffects;
  Type *type, *signature;
  Span<char> data, constraints;
};

enum Flag : uint32_t {
  NoUnsignedWrap = 1 << 0, NoSignedWrap = 1 << 1, InBounds = 1 << 2, Volatile = 1 << 3, Weak = 1 << 4,
  NoNaNs = 1 << 5, NoInfs = 1 << 6, NoSignedZeros = 1 << 7, AllowReciprocal = 1 << 8, AllowContract = 1 << 9,
  AllowReassoc = 1 << 10, ApproxFunc = 1 << 11, HasMetadata = 1 << 12, HasDebugInfo = 1 << 13,
};

struct OperationRecord {
  Type *type, *secondType;
  void *attributes;
  Span<unsigned> indices;
  uint32_t opcode, flags, detail;
  uint8_t alignmentLog2, ordering, failureOrdering, scope;
};

struct GlobalRecord {
  Type *type;
  Value *initializer;
  void *attributes;
  Span<char> section;
  uint64_t alignment;
  uint32_t space, linkage, callingConvention;
  bool isDeclaration, isConstant, readsMemory, writesMemory;
};

struct AttributeRecord {
  Span<char> name, text;
  Type *type;
  uint64_t number;
};

enum class MetadataKind : uint32_t { String, Constant, Tuple, Other };

struct MetadataRecord {
  MetadataKind kind;
  Span<char> text;
  Value *constant;
  Span<Metadata *> operands;
};

// Fills a caller's buffer as far as it reaches, and counts what a buffer would have to hold.
template <typename T> struct Output {
  T *items;
  size_t capacity, count = 0;
  void push(T item) {
    if (count < capacity)
      items[count] = item;
    ++count;
  }
};

TypeKind kindOf(Type *type) {
  switch (type->getTypeID()) {
  case Type::VoidTyID: return TypeKind::Void;
  case Type::IntegerTyID: return TypeKind::Integer;
  case Type::HalfTyID: return TypeKind::Half;
  case Type::BFloatTyID: return TypeKind::BFloat;
  case Type::FloatTyID: return TypeKind::Float;
  case Type::DoubleTyID: return TypeKind::Double;
  case Type::PointerTyID: return TypeKind::Pointer;
  case Type::FixedVectorTyID: return TypeKind::Vector;
  case Type::ArrayTyID: return TypeKind::Array;
  case Type::StructTyID: return cast<StructType>(type)->isOpaque() ? TypeKind::Opaque : TypeKind::Struct;
  case Type::FunctionTyID: return TypeKind::Function;
  case Type::TargetExtTyID: return TypeKind::Target;
  case Type::MetadataTyID: return TypeKind::Metadata;
  default: return TypeKind::Other;
  }
}

uint32_t flagsOf(const Operator *op) {
  auto when = [](bool holds, Flag flag) { return holds ? uint32_t(flag) : 0; };
  if (auto *wrapping = dyn_cast<OverflowingBinaryOperator>(op))
    return when(wrapping->hasNoUnsignedWrap(), NoUnsignedWrap) | when(wrapping->hasNoSignedWrap(), NoSignedWrap);
  if (!op->getRawSubclassOptionalData() || !isa<FPMathOperator>(op))
    return 0;
  FastMathFlags fast = cast<FPMathOperator>(op)->getFastMathFlags();
  return when(fast.noNaNs(), NoNaNs) | when(fast.noInfs(), NoInfs) | when(fast.noSignedZeros(), NoSignedZeros) |
         when(fast.allowReciprocal(), AllowReciprocal) | when(fast.allowContract(), AllowContract) |
         when(fast.allowReassoc(), AllowReassoc) | when(fast.approxFunc(), ApproxFunc);
}

template <typename Access> void describeAccess(const Access *access, AtomicOrdering ordering, OperationRecord *out) {
  out->flags |= access->isVolatile() ? uint32_t(Volatile) : 0;
  out->alignmentLog2 = Log2(access->getAlign());
  out->ordering = uint8_t(ordering);
  out->scope = access->getSyncScopeID();
}

bool isCarried(unsigned kind) {
  return kind != LLVMContext::MD_dbg && kind != LLVMContext::MD_tbaa && kind != LLVMContext::MD_tbaa_struct &&
         kind != LLVMContext::MD_range && kind != LLVMContext::MD_DIAssignID && kind != LLVMContext::MD_noundef;
}

} // namespace

extern "C" {

void spivot_describe_type(Module *module, Type *type, bool withLayout, TypeRecord *out) {
  *out = {};
  out->kind = kindOf(type);
  out->children = span(type->subtypes());
  if (auto *integer = dyn_cast<IntegerType>(type))
    out->number = integer->getBitWidth();
  else if (auto *pointer = dyn_cast<PointerType>(type))
    out->number = pointer->getAddressSpace();
  else if (auto *vector = dyn_cast<FixedVectorType>(type))
    out->number = vector->getNumElements();
  else if (auto *array = dyn_cast<ArrayType>(type))
    out->number = array->getNumElements();
  else if (auto *structure = dyn_cast<StructType>(type))
    out->flag = structure->isPacked(), out->name = span(structure->hasName() ? structure->getName() : "");
  else if (auto *function = dyn_cast<FunctionType>(type))
    out->flag = function->isVarArg();
  else if (auto *target = dyn_cast<TargetExtType>(type))
    out->name = span(target->getName()), out->integers = span(target->int_params());
  if (withLayout && type->isSized() && !type->isScalableTy()) {
    out->size = module->getDataLayout().getTypeAllocSize(type);
    out->alignment = module->getDataLayout().getABITypeAlign(type).value();
  }
}

void spivot_describe_constant(Value *value, ConstantRecord *out) {
  *out = {};
  out->type = value->getType();
  auto *constant = dyn_cast<Constant>(value);
  bool isScalar = isa<ConstantInt, ConstantFP>(value);
  if (isScalar && !out->type->isVectorTy())
    out->kind = ConstantKind::Bits;
  else if (isa<UndefValue>(value))
    out->kind = ConstantKind::Undefined;
  else if (constant && constant->isNullValue())
    out->kind = ConstantKind::Null;
  else if (isScalar || isa<ConstantAggregate>(value))
    out->kind = ConstantKind::Aggregate;
  else if (auto *data = dyn_cast<ConstantDataSequential>(value))
    out->kind = ConstantKind::Data, out->data = span(data->getRawDataValues());
  else if (isa<GlobalAlias, DSOLocalEquivalent, NoCFIValue>(value))
    out->kind = ConstantKind::Alias;
  else if (isa<ConstantExpr>(value))
    out->kind = ConstantKind::Expression;
  else if (auto *assembly = dyn_cast<InlineAsm>(value)) {
    out->kind = ConstantKind::Asm;
    out->data = span(assembly->getAsmString());
    out->constraints = span(assembly->getConstraintString());
    out->sideEffects = assembly->hasSideEffects();
    out->signature = assembly->getFunctionType();
  } else
    out->kind = isa<MetadataAsValue>(value) ? ConstantKind::Metadata : ConstantKind::Other;
}

size_t spivot_constant_bits(Value *value, uint64_t *words, size_t capacity) {
  auto *real = dyn_cast<ConstantFP>(value);
  APInt bits = real ? real->getValueAPF().bitcastToAPInt() : cast<ConstantInt>(value)->getValue();
  std::copy_n(bits.getRawData(), std::min<size_t>(bits.getNumWords(), capacity), words);
  return bits.getNumWords();
}

size_t spivot_describe_operation(Value *value, OperationRecord *out, Value **buffer, size_t capacity) {
  auto *op = cast<Operator>(value);
  auto *instruction = dyn_cast<Instruction>(value);
  Output<Value *> operands{buffer, capacity};
  *out = {};
  out->type = value->getType();
  out->opcode = instruction ? LLVMGetInstructionOpcode(wrap(value)) : LLVMGetConstOpcode(wrap(value));
  out->flags = flagsOf(op);
  if (instruction && instruction->hasMetadataOtherThanDebugLoc())
    out->flags |= HasMetadata;
  if (instruction && (instruction->getDebugLoc() || instruction->DebugMarker))
    out->flags |= HasDebugInfo;

  switch (op->getOpcode()) {
  case Instruction::Br: {
    auto *branch = cast<BranchInst>(value);
    if (branch->isConditional())
      operands.push(branch->getCondition());
    for (unsigned i = 0; i < branch->getNumSuccessors(); ++i)
      operands.push(branch->getSuccessor(i));
    return operands.count;
  }
  case Instruction::Switch: {
    auto *choice = cast<SwitchInst>(value);
    operands.push(choice->getCondition());
    operands.push(choice->getDefaultDest());
    for (auto &arm : choice->cases())
      operands.push(arm.getCaseValue()), operands.push(arm.getCaseSuccessor());
    return operands.count;
  }
  case Instruction::PHI: {
    auto *phi = cast<PHINode>(value);
    for (unsigned i = 0; i < phi->getNumIncomingValues(); ++i)
      operands.push(phi->getIncomingValue(i)), operands.push(phi->getIncomingBlock(i));
    return operands.count;
  }
  case Instruction::Call: {
    auto *call = cast<CallInst>(value);
    out->secondType = call->getFunctionType();
    out->attributes = call->getAttributes().getRawPointer();
    operands.push(call->getCalledOperand());
    for (Value *argument : call->args())
      operands.push(argument);
    return operands.count;
  }
  case Instruction::Load: describeAccess(cast<LoadInst>(value), cast<LoadInst>(value)->getOrdering(), out); break;
  case Instruction::Store: describeAccess(cast<StoreInst>(value), cast<StoreInst>(value)->getOrdering(), out); break;
  case Instruction::AtomicRMW:
    describeAccess(cast<AtomicRMWInst>(value), cast<AtomicRMWInst>(value)->getOrdering(), out);
    out->detail = cast<AtomicRMWInst>(value)->getOperation();
    break;
  case Instruction::AtomicCmpXchg: {
    auto *exchange = cast<AtomicCmpXchgInst>(value);
    describeAccess(exchange, exchange->getSuccessOrdering(), out);
    out->failureOrdering = uint8_t(exchange->getFailureOrdering());
    out->flags |= exchange->isWeak() ? uint32_t(Weak) : 0;
    break;
  }
  case Instruction::Fence:
    out->ordering = uint8_t(cast<FenceInst>(value)->getOrdering());
    out->scope = cast<FenceInst>(value)->getSyncScopeID();
    break;
  case Instruction::Alloca:
    out->secondType = cast<AllocaInst>(value)->getAllocatedType();
    out->alignmentLog2 = Log2(cast<AllocaInst>(value)->getAlign());
    break;
  case Instruction::GetElementPtr:
    out->secondType = cast<GEPOperator>(value)->getSourceElementType();
    out->flags |= cast<GEPOperator>(value)->isInBounds() ? uint32_t(InBounds) : 0;
    break;
  case Instruction::ICmp:
  case Instruction::FCmp: out->detail = cast<CmpInst>(value)->getPredicate(); break;
  case Instruction::ExtractValue: out->indices = span(cast<ExtractValueInst>(value)->getIndices()); break;
  case Instruction::InsertValue: out->indices = span(cast<InsertValueInst>(value)->getIndices()); break;
  case Instruction::ShuffleVector: {
    ArrayRef<int> mask = instruction ? cast<ShuffleVectorInst>(value)->getShuffleMask()
                                     : cast<ConstantExpr>(value)->getShuffleMask();
    out->indices = {reinterpret_cast<const unsigned *>(mask.data()), mask.size()};
    break;
  }
  }
  for (Value *operand : op->operand_values())
    operands.push(operand);
  return operands.count;
}

// A function's blocks in order, each followed by its instructions and a null.
size_t spivot_list_body(Function *function, Value **buffer, size_t capacity) {
  Output<Value *> values{buffer, capacity};
  for (BasicBlock &block : *function) {
    values.push(&block);
    for (Instruction &instruction : block)
      values.push(&instruction);
    values.push(nullptr);
  }
  return values.count;
}

void spivot_describe_global(GlobalValue *global, GlobalRecord *out) {
  *out = {};
  out->type = global->getValueType();
  out->space = global->getAddressSpace();
  out->linkage = LLVMGetLinkage(wrap(global));
  out->isDeclaration = global->isDeclaration();
  if (auto *variable = dyn_cast<GlobalVariable>(global)) {
    out->initializer = variable->hasInitializer() ? variable->getInitializer() : nullptr;
    out->attributes = variable->getAttributesAsList(AttributeList::FunctionIndex).getRawPointer();
    out->section = span(variable->getSection());
    out->alignment = variable->getAlign() ? variable->getAlign()->value() : 0;
    out->isConstant = variable->isConstant();
  } else if (auto *function = dyn_cast<Function>(global)) {
    out->attributes = function->getAttributes().getRawPointer();
    out->callingConvention = function->getCallingConv();
    out->readsMemory = !function->onlyWritesMemory();
    out->writesMemory = !function->onlyReadsMemory();
  }
}

// Place 0 is the function, 1 its result, and the parameters follow.
size_t spivot_attribute_places(void *raw) {
  return static_cast<AttributeList *>(static_cast<void *>(&raw))->getNumAttrSets();
}

size_t spivot_list_attributes(void *raw, unsigned place, AttributeRecord *buffer, size_t capacity) {
  Output<AttributeRecord> records{buffer, capacity};
  for (Attribute attribute : static_cast<AttributeList *>(static_cast<void *>(&raw))->getAttributes(place - 1)) {
    if (attribute.isStringAttribute())
      records.push({span(attribute.getKindAsString()), span(attribute.getValueAsString()), nullptr, 0});
    else
      records.push({span(Attribute::getNameFromAttrKind(attribute.getKindAsEnum())), {},
                    attribute.isTypeAttribute() ? attribute.getValueAsType() : nullptr,
                    attribute.isIntAttribute() ? attribute.getValueAsInt() : 0});
  }
  return records.count;
}

size_t spivot_list_attachments(Value *value, std::pair<unsigned, MDNode *> *buffer, size_t capacity) {
  SmallVector<std::pair<unsigned, MDNode *>, 8> all;
  if (auto *instruction = dyn_cast<Instruction>(value))
    instruction->getAllMetadataOtherThanDebugLoc(all);
  else
    cast<GlobalObject>(value)->getAllMetadata(all);
  Output<std::pair<unsigned, MDNode *>> attachments{buffer, capacity};
  for (auto attachment : all)
    if (isCarried(attachment.first))
      attachments.push(attachment);
  return attachments.count;
}

// The names of metadata kinds, or of synchronization scopes, by their numbers.
size_t spivot_list_names(Module *module, bool scopes, Span<char> *buffer, size_t capacity) {
  SmallVector<StringRef, 64> all;
  scopes ? module->getContext().getSyncScopeNames(all) : module->getContext().getMDKindNames(all);
  Output<Span<char>> names{buffer, capacity};
  for (StringRef name : all)
    names.push(span(name));
  return names.count;
}

size_t spivot_list_named_metadata(NamedMDNode *named, Metadata **buffer, size_t capacity) {
  Output<Metadata *> nodes{buffer, capacity};
  for (MDNode *node : named->operands())
    nodes.push(node);
  return nodes.count;
}

void spivot_describe_metadata(Metadata *metadata, MetadataRecord *out) {
  static_assert(sizeof(MDOperand) == sizeof(Metadata *));
  *out = {};
  if (auto *text = dyn_cast<MDString>(metadata))
    out->kind = MetadataKind::String, out->text = span(text->getString());
  else if (auto *constant = dyn_cast<ConstantAsMetadata>(metadata))
    out->kind = MetadataKind::Constant, out->constant = constant->getValue();
  else if (auto *tuple = dyn_cast<MDTuple>(metadata)) {
    out->kind = MetadataKind::Tuple;
    out->operands = {reinterpret_cast<Metadata *const *>(tuple->op_begin()), tuple->getNumOperands()};
  } else
    out->kind = MetadataKind::Other;
}
}
