// Creates types, constants, globals, attributes and metadata for `llvm::Builder`.
//
// Every function checks its operands by the verifier's rules and returns null or false if they break one.

#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/ModRef.h>

using namespace llvm;

namespace {

// A Rust slice.
template <typename T> struct Slice {
  const T *first;
  size_t count;
  ArrayRef<T> items() const { return {first, count}; }
};

StringRef text(Slice<char> bytes) { return {bytes.first, bytes.count}; }

bool is_data(Type *type) { return type->isFirstClassType() && !type->isLabelTy() && !type->isMetadataTy(); }

// In the order of the Rust enum.
constexpr GlobalValue::LinkageTypes LINKAGES[] = {
    GlobalValue::ExternalLinkage, GlobalValue::InternalLinkage, GlobalValue::LinkOnceODRLinkage,
    GlobalValue::AvailableExternallyLinkage, GlobalValue::AppendingLinkage, GlobalValue::WeakAnyLinkage};

// Gives a new global its name. A name that the linker sees is taken from an internal global that has it.
void claim_name(Module &module, GlobalValue &global, StringRef name) {
  GlobalValue *holder = global.hasLocalLinkage() ? nullptr : module.getNamedValue(name);
  if (holder && holder->hasLocalLinkage()) {
    global.takeName(holder);
    holder->setName(name);
  } else {
    global.setName(name);
  }
}

constexpr std::pair<Attribute::AttrKind, Attribute::AttrKind> EXCLUSIVE[] = {
    {Attribute::ZExt, Attribute::SExt},           {Attribute::ByVal, Attribute::StructRet},
    {Attribute::ReadNone, Attribute::ReadOnly},   {Attribute::ReadNone, Attribute::WriteOnly},
    {Attribute::ReadOnly, Attribute::WriteOnly},  {Attribute::NoInline, Attribute::AlwaysInline},
    {Attribute::OptimizeNone, Attribute::AlwaysInline}};

// In the order of the Rust enum.
constexpr Attribute::AttrKind ATTRIBUTES[] = {
    Attribute::ZExt,      Attribute::SExt,         Attribute::NoAlias,      Attribute::Captures,
    Attribute::ReadOnly,  Attribute::ReadNone,     Attribute::WriteOnly,    Attribute::ByVal,
    Attribute::StructRet, Attribute::Alignment,    Attribute::Dereferenceable, Attribute::NoUnwind,
    Attribute::Convergent, Attribute::WillReturn,  Attribute::AlwaysInline, Attribute::NoInline,
    Attribute::OptimizeNone, Attribute::Memory,    Attribute::ElementType};

struct AttributeRequest {
  uint32_t kind;
  uint64_t number;
  Type *type;
};

Attribute make_attribute(const Module &module, const AttributeRequest &request) {
  LLVMContext &context = module.getContext();
  switch (Attribute::AttrKind kind = ATTRIBUTES[request.kind]) {
  case Attribute::Captures:
    return Attribute::getWithCaptureInfo(context, CaptureInfo::none());
  case Attribute::Memory:
    return Attribute::getWithMemoryEffects(context, request.number ? MemoryEffects::readOnly() : MemoryEffects::none());
  case Attribute::ByVal:
  case Attribute::StructRet:
    if (!request.type->isSized() || module.getDataLayout().getTypeAllocSize(request.type).getFixedValue() >> 32)
      return {};
    [[fallthrough]];
  case Attribute::ElementType:
    return Attribute::get(context, kind, request.type);
  case Attribute::Alignment:
    if (!isPowerOf2_64(request.number) || request.number > Value::MaximumAlignment)
      return {};
    [[fallthrough]];
  case Attribute::Dereferenceable:
    return request.number ? Attribute::get(context, kind, request.number) : Attribute();
  default:
    return Attribute::get(context, kind);
  }
}

// Builds the set for one place of a function, from the requests that suit it: its own for a null type.
AttributeSet make_set(const Module &module, AttributeSet old, Slice<AttributeRequest> requests, Type *type,
                      bool (*suits)(Attribute::AttrKind), bool may_return_struct) {
  if (!requests.count)
    return old;
  AttrBuilder set(module.getContext(), old);
  AttributeMask unsuitable = type ? AttributeFuncs::typeIncompatible(type, old) : AttributeMask();
  for (const AttributeRequest &request : requests.items()) {
    Attribute::AttrKind kind = ATTRIBUTES[request.kind];
    bool clashes = any_of(EXCLUSIVE, [&](auto pair) {
      return (kind == pair.first && set.contains(pair.second)) || (kind == pair.second && set.contains(pair.first));
    });
    if (clashes || !suits(kind) || unsuitable.contains(kind) || (kind == Attribute::StructRet && !may_return_struct))
      continue;
    if (Attribute attribute = make_attribute(module, request); attribute.isValid())
      set.addAttribute(attribute);
  }
  if (set.contains(Attribute::OptimizeNone))
    set.addAttribute(Attribute::NoInline);
  return AttributeSet::get(module.getContext(), set);
}

AttributeList attributes_of(Value *holder) {
  auto *function = dyn_cast<Function>(holder);
  return function ? function->getAttributes() : cast<CallInst>(holder)->getAttributes();
}

void set_attributes(Value *holder, AttributeList list) {
  if (auto *function = dyn_cast<Function>(holder))
    function->setAttributes(list);
  else
    cast<CallInst>(holder)->setAttributes(list);
}

} // namespace

extern "C" {

Type *spivot_build_vector_type(Type *element, uint32_t count) {
  bool valid = element->isIntegerTy() || element->isFloatingPointTy() || element->isPointerTy();
  return valid && count ? FixedVectorType::get(element, count) : nullptr;
}

Type *spivot_build_array_type(Type *element, uint64_t count) {
  return is_data(element) ? ArrayType::get(element, count) : nullptr;
}

Type *spivot_build_struct_type(LLVMContext &context, Slice<Type *> members, bool packed, bool literal,
                               Slice<char> name) {
  if (!all_of(members.items(), is_data))
    return nullptr;
  return literal ? StructType::get(context, members.items(), packed)
                 : StructType::create(context, members.items(), text(name), packed);
}

Type *spivot_build_opaque_struct_type(LLVMContext &context, Slice<char> name) {
  return StructType::create(context, text(name));
}

Type *spivot_build_function_type(Type *result, Slice<Type *> parameters, bool variadic) {
  if (!(result->isVoidTy() || is_data(result)) || !all_of(parameters.items(), is_data))
    return nullptr;
  return FunctionType::get(result, parameters.items(), variadic);
}

Type *spivot_build_target_type(LLVMContext &context, Slice<char> name, Slice<Type *> types, Slice<unsigned> numbers) {
  return expectedToOptional(TargetExtType::getOrError(context, text(name), types.items(), numbers.items()))
      .value_or(nullptr);
}

// The size of the type in an array, or UINT64_MAX if it has none.
uint64_t spivot_build_size_of(Module &module, Type *type) {
  return type->isSized() ? module.getDataLayout().getTypeAllocSize(type).getFixedValue() : UINT64_MAX;
}

// An integer or float with the given bits, least significant first; a splat for a vector type.
Value *spivot_build_number(Type *type, Slice<uint64_t> limbs) {
  if (!limbs.count || !(type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy()))
    return nullptr;
  APInt bits(type->getScalarSizeInBits(), limbs.items());
  if (type->isIntOrIntVectorTy())
    return ConstantInt::get(type, bits);
  return ConstantFP::get(type, APFloat(type->getScalarType()->getFltSemantics(), bits));
}

Value *spivot_build_null(Type *type) {
  auto *target = dyn_cast<TargetExtType>(type);
  if (!is_data(type) || (target && !target->hasProperty(TargetExtType::HasZeroInit)))
    return nullptr;
  return Constant::getNullValue(type);
}

Value *spivot_build_all_ones(Type *type) {
  return type->isIntOrIntVectorTy() ? Constant::getAllOnesValue(type) : nullptr;
}

Value *spivot_build_undefined(Type *type, bool poison) {
  if (!is_data(type))
    return nullptr;
  return poison ? PoisonValue::get(type) : UndefValue::get(type);
}

Value *spivot_build_aggregate(Type *type, Slice<Value *> members) {
  auto *record = dyn_cast<StructType>(type);
  auto *array = dyn_cast<ArrayType>(type);
  auto *vector = dyn_cast<FixedVectorType>(type);
  if (!(record && !record->isOpaque()) && !array && !vector)
    return nullptr;
  if (members.count != (record ? record->getNumElements() : array ? array->getNumElements() : vector->getNumElements()))
    return nullptr;
  SmallVector<Constant *, 16> constants;
  for (Value *member : members.items()) {
    if (!isa<Constant>(member) || member->getType() != type->getContainedType(record ? constants.size() : 0))
      return nullptr;
    constants.push_back(cast<Constant>(member));
  }
  return record  ? ConstantStruct::get(record, constants)
         : array ? ConstantArray::get(array, constants)
                 : ConstantVector::get(constants);
}

// The value of an integer constant that fits 64 bits.
bool spivot_build_integer_of(Value *value, uint64_t &number) {
  auto *integer = dyn_cast<ConstantInt>(value);
  if (!integer || !value->getType()->isIntegerTy() || integer->getValue().getActiveBits() > 64)
    return false;
  number = integer->getZExtValue();
  return true;
}

Value *spivot_build_inline_assembly(Type *signature, Slice<char> code, Slice<char> constraints, bool side_effects) {
  auto *type = dyn_cast<FunctionType>(signature);
  if (!type || errorToBool(InlineAsm::verify(type, text(constraints))))
    return nullptr;
  return InlineAsm::get(type, text(code), text(constraints), side_effects);
}

Value *spivot_build_find_global(Module &module, Slice<char> name) {
  GlobalValue *global = module.getNamedValue(text(name));
  return global && !global->hasLocalLinkage() ? global : nullptr;
}

Value *spivot_build_function(Module &module, Slice<char> name, Type *signature, uint32_t linkage, uint32_t space,
                             bool kernel) {
  auto *type = dyn_cast<FunctionType>(signature);
  if (!type || (kernel && (!type->getReturnType()->isVoidTy() || type->isVarArg())))
    return nullptr;
  Function *function = Function::Create(type, LINKAGES[linkage], space, "", &module);
  claim_name(module, *function, text(name));
  if (!function->isIntrinsic())
    function->setCallingConv(kernel ? CallingConv::SPIR_KERNEL : CallingConv::SPIR_FUNC);
  return function;
}

Value *spivot_build_variable(Module &module, Slice<char> name, Type *type, uint32_t linkage, uint32_t space,
                             bool constant, uint32_t align) {
  const DataLayout &layout = module.getDataLayout();
  // No constant has an opaque type, so such a variable stays a declaration.
  bool opaque = type->isStructTy() && cast<StructType>(type)->isOpaque();
  if (!(is_data(type) || opaque) || (align & (align - 1)))
    return nullptr;
  if (type->isSized() && !isUIntN(layout.getPointerSizeInBits(space), layout.getTypeAllocSize(type).getFixedValue()))
    return nullptr;
  auto *variable = new GlobalVariable(module, type, constant, LINKAGES[linkage], nullptr, "", nullptr,
                                      GlobalValue::NotThreadLocal, space);
  claim_name(module, *variable, text(name));
  variable->setAlignment(MaybeAlign(align));
  return variable;
}

bool spivot_build_initializer(Value *global, Value *value) {
  auto *variable = dyn_cast<GlobalVariable>(global);
  if (!variable || !isa<Constant>(value) || value->getType() != variable->getValueType() ||
      !value->getType()->isSized())
    return false;
  variable->setInitializer(cast<Constant>(value));
  return true;
}

// Declares the overload of a known intrinsic that has the given signature.
Value *spivot_build_intrinsic(Module &module, Slice<char> name, Type *signature) {
  auto *type = dyn_cast<FunctionType>(signature);
  if (!type || !text(name).starts_with("llvm."))
    return nullptr;
  Intrinsic::ID id = Intrinsic::lookupIntrinsicID(text(name));
  SmallVector<Type *, 4> overloads;
  if (id == Intrinsic::not_intrinsic || !Intrinsic::getIntrinsicSignature(id, type, overloads))
    return nullptr;
  std::string full = Intrinsic::isOverloaded(id) ? Intrinsic::getName(id, overloads, &module, type)
                                                 : Intrinsic::getBaseName(id).str();
  auto *function = dyn_cast<Function>(module.getOrInsertFunction(full, type).getCallee());
  return function && function->getFunctionType() == type ? function : nullptr;
}

// The name of the intrinsic with the given number, counted from 1. Empty past the last.
Slice<char> spivot_build_intrinsic_name(uint32_t number) {
  StringRef name = number && number < Intrinsic::num_intrinsics ? Intrinsic::getBaseName(number) : "";
  return {name.data(), name.size()};
}

// `places` has the requests for the function itself, its result, and then its parameters. Those that do not
// suit their place are left out.
void spivot_build_attributes(Module &module, Value *holder, Slice<Slice<AttributeRequest>> places) {
  auto *function = dyn_cast<Function>(holder);
  auto *call = dyn_cast<CallInst>(holder);
  if (!function && !call)
    return;
  FunctionType *type = function ? function->getFunctionType() : call->getFunctionType();
  auto at = [&](size_t place) { return place < places.count ? places.first[place] : Slice<AttributeRequest>{}; };
  AttributeList old = attributes_of(holder);
  bool is_kernel = function && function->getCallingConv() == CallingConv::SPIR_KERNEL;
  bool may_return_struct =
      !is_kernel && type->getReturnType()->isVoidTy() && !old.hasAttrSomewhere(Attribute::StructRet);
  SmallVector<AttributeSet, 8> parameters;
  for (unsigned i = 0; i < type->getNumParams(); i++) {
    parameters.push_back(make_set(module, old.getParamAttrs(i), at(i + 2), type->getParamType(i),
                                  Attribute::canUseAsParamAttr, may_return_struct && i < 2));
    may_return_struct &= !parameters.back().hasAttribute(Attribute::StructRet);
  }
  AttributeSet own = make_set(module, old.getFnAttrs(), at(0), nullptr, Attribute::canUseAsFnAttr, false);
  AttributeSet result =
      make_set(module, old.getRetAttrs(), at(1), type->getReturnType(), Attribute::canUseAsRetAttr, false);
  set_attributes(holder, AttributeList::get(module.getContext(), own, result, parameters));
}

// Adds "key"="value" to a function, call, parameter or global variable.
void spivot_build_string_attribute(Value *holder, Slice<char> key, Slice<char> value) {
  if (!key.count)
    return;
  Attribute attribute = Attribute::get(holder->getContext(), text(key), text(value));
  if (isa<Function, CallInst>(holder))
    set_attributes(holder, attributes_of(holder).addFnAttribute(holder->getContext(), attribute));
  else if (auto *parameter = dyn_cast<Argument>(holder))
    parameter->addAttr(attribute);
  else if (auto *variable = dyn_cast<GlobalVariable>(holder))
    variable->addAttribute(text(key), text(value));
}

// Names an instruction, parameter or block that has no name yet.
void spivot_build_name(Value *value, Slice<char> name) {
  if (isa<Instruction, Argument, BasicBlock>(value) && !value->getType()->isVoidTy() && !value->hasName())
    value->setName(text(name));
}

Metadata *spivot_build_constant_metadata(Value *value) {
  return isa<Constant>(value) ? ConstantAsMetadata::get(cast<Constant>(value)) : nullptr;
}

// A distinct node whose first operand is itself, as loops and alias scopes have.
Metadata *spivot_build_self_node(LLVMContext &context, Slice<Metadata *> rest) {
  SmallVector<Metadata *, 4> operands{nullptr};
  append_range(operands, rest.items());
  MDNode *node = MDNode::getDistinct(context, operands);
  node->replaceOperandWith(0, node);
  return node;
}

bool spivot_build_attach(Value *holder, Slice<char> kind, Metadata *metadata) {
  auto *node = dyn_cast<MDNode>(metadata);
  if (auto *inst = dyn_cast<Instruction>(holder); inst && node)
    inst->setMetadata(text(kind), node);
  else if (auto *global = dyn_cast<GlobalObject>(holder); global && node)
    global->setMetadata(text(kind), node);
  else
    return false;
  return true;
}

void spivot_build_named_metadata(Module &module, Slice<char> name, Slice<Metadata *> nodes) {
  NamedMDNode *list = module.getOrInsertNamedMetadata(text(name));
  for (Metadata *metadata : nodes.items()) {
    auto *node = dyn_cast<MDNode>(metadata);
    list->addOperand(node ? node : MDNode::get(module.getContext(), metadata));
  }
}

} // extern "C"
