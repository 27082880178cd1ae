// Describes a debug node as one flat record, and creates a node from one.
// src/debug/graph.rs documents the record, and src/llvm/debug.rs is the only caller.

#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DebugProgramInstruction.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace {

enum class Kind : uint32_t {
  Other, Text, List, Expression, Constant, File, Unit, BasicType, DerivedType, CompositeType, FunctionType,
  StringType, Subrange, Enumerator, TemplateParameter, Subprogram, Block, BlockFile, Namespace, Module,
  CommonBlock, Import, GlobalVariable, PlacedGlobal, LocalVariable, InlinedAt,
};

enum Link {
  NAME, LINKAGE_NAME, FILE_, SCOPE, TYPE, TARGET, ELEMENTS, TEMPLATE_PARAMETERS,
  VALUE = 8, UNIT = 8,
  DIRECTORY = 8, CHECKSUM, SOURCE,
  PRODUCER = 8, RETAINED_TYPES, GLOBALS, IMPORTS,
  COUNT = 8, LOWER_BOUND, UPPER_BOUND, STRIDE,
  DATA_LOCATION = 8, ASSOCIATED, ALLOCATED, RANK, LENGTH = 9,
  MACROS = 8, INCLUDE_PATH, API_NOTES,
};

struct Record {
  Kind kind;
  uint32_t tag, line, column, flags, traits, number;
  uint64_t size, offset;
  Metadata *links[12];
};

struct Location {
  uint32_t line, column;
  Metadata *scope, *inlinedAt;
};

struct VariableRecord {
  Metadata *variable, *expression;
  const DILocation *location;
  uint32_t values;
  bool declares;
};

template <typename Bounds> void describeBounds(const Bounds *node, Record &r) {
  r.kind = Kind::Subrange;
  r.links[COUNT] = node->getRawCountNode();
  r.links[LOWER_BOUND] = node->getRawLowerBound();
  r.links[UPPER_BOUND] = node->getRawUpperBound();
  r.links[STRIDE] = node->getRawStride();
}

void describeType(const DIType *type, Record &r) {
  auto &l = r.links;
  r.line = type->getLine();
  r.flags = type->getFlags();
  r.size = type->getSizeInBits();
  r.offset = type->getOffsetInBits();
  l[NAME] = type->getRawName();
  l[FILE_] = type->getRawFile();
  l[SCOPE] = type->getRawScope();
  if (auto *n = dyn_cast<DIBasicType>(type)) {
    r.kind = Kind::BasicType;
    r.number = n->getEncoding();
  } else if (auto *n = dyn_cast<DIDerivedType>(type)) {
    r.kind = Kind::DerivedType;
    r.number = n->getDWARFAddressSpace().value_or(-1u) + 1;
    l[TYPE] = n->getRawBaseType();
    l[r.tag == dwarf::DW_TAG_ptr_to_member_type ? TARGET : VALUE] = n->getRawExtraData();
  } else if (auto *n = dyn_cast<DICompositeType>(type)) {
    r.kind = Kind::CompositeType;
    l[LINKAGE_NAME] = n->getRawIdentifier();
    l[TYPE] = n->getRawBaseType();
    l[ELEMENTS] = n->getRawElements();
    l[TEMPLATE_PARAMETERS] = n->getRawTemplateParams();
    l[DATA_LOCATION] = n->getRawDataLocation();
  } else if (auto *n = dyn_cast<DISubroutineType>(type)) {
    r.kind = Kind::FunctionType;
    l[ELEMENTS] = n->getRawTypeArray();
  } else if (auto *n = dyn_cast<DIStringType>(type)) {
    r.kind = Kind::StringType;
    l[LENGTH] = n->getRawStringLength();
  } else if (auto *n = dyn_cast<DISubrangeType>(type)) {
    r.kind = Kind::DerivedType;
    r.tag = dwarf::DW_TAG_typedef;
    l[TYPE] = n->getRawBaseType();
  }
}

void describeScope(const DIScope *scope, Record &r) {
  auto &l = r.links;
  l[FILE_] = scope->getRawFile();
  l[SCOPE] = scope->getScope();
  if (auto *n = dyn_cast<DILexicalBlock>(scope)) {
    r.kind = Kind::Block;
    r.line = n->getLine();
    r.column = n->getColumn();
  } else if (auto *n = dyn_cast<DILexicalBlockFile>(scope)) {
    r.kind = Kind::BlockFile;
    r.number = n->getDiscriminator();
  } else if (auto *n = dyn_cast<DISubprogram>(scope)) {
    r.kind = Kind::Subprogram;
    r.line = n->getLine();
    r.number = n->getScopeLine();
    r.flags = n->getFlags();
    r.traits = n->getSPFlags();
    l[NAME] = n->getRawName();
    l[LINKAGE_NAME] = n->getRawLinkageName();
    l[TYPE] = n->getRawType();
    l[TARGET] = n->getRawDeclaration();
    l[ELEMENTS] = n->getRawRetainedNodes();
    l[TEMPLATE_PARAMETERS] = n->getRawTemplateParams();
    l[UNIT] = n->getRawUnit();
  } else if (auto *n = dyn_cast<DIFile>(scope)) {
    r.kind = Kind::File;
    l[NAME] = n->getRawFilename();
    l[DIRECTORY] = n->getRawDirectory();
    l[SOURCE] = n->getRawSource();
    if (auto checksum = n->getRawChecksum()) {
      r.number = checksum->Kind;
      l[CHECKSUM] = checksum->Value;
    }
  } else if (auto *n = dyn_cast<DICompileUnit>(scope)) {
    r.kind = Kind::Unit;
    auto language = n->getSourceLanguage();
    r.number = language.getName();
    if (language.hasVersionedName())
      r.number = dwarf::toDW_LANG(dwarf::SourceLanguageName(r.number), language.getVersion())
                     .value_or(dwarf::DW_LANG_C89);
    l[PRODUCER] = n->getRawProducer();
    l[ELEMENTS] = n->getRawEnumTypes();
    l[RETAINED_TYPES] = n->getRawRetainedTypes();
    l[GLOBALS] = n->getRawGlobalVariables();
    l[IMPORTS] = n->getRawImportedEntities();
  } else if (auto *n = dyn_cast<DINamespace>(scope)) {
    r.kind = Kind::Namespace;
    r.flags = n->getExportSymbols() ? DINode::FlagExportSymbols : DINode::FlagZero;
    l[NAME] = n->getRawName();
  } else if (auto *n = dyn_cast<DIModule>(scope)) {
    r.kind = Kind::Module;
    r.line = n->getLineNo();
    r.number = n->getIsDecl();
    l[NAME] = n->getRawName();
    l[MACROS] = n->getRawConfigurationMacros();
    l[INCLUDE_PATH] = n->getRawIncludePath();
    l[API_NOTES] = n->getRawAPINotesFile();
  } else if (isa<DICommonBlock>(scope)) {
    r.kind = Kind::CommonBlock;
  }
}

void describeVariable(const DIVariable *variable, Record &r) {
  auto &l = r.links;
  r.line = variable->getLine();
  l[NAME] = variable->getRawName();
  l[FILE_] = variable->getRawFile();
  l[SCOPE] = variable->getRawScope();
  l[TYPE] = variable->getRawType();
  if (auto *n = dyn_cast<DILocalVariable>(variable)) {
    r.kind = Kind::LocalVariable;
    r.number = n->getArg();
    r.flags = n->getFlags();
  } else if (auto *n = dyn_cast<DIGlobalVariable>(variable)) {
    r.kind = Kind::GlobalVariable;
    r.traits = DISubprogram::toSPFlags(n->isLocalToUnit(), n->isDefinition(), false);
    l[LINKAGE_NAME] = n->getRawLinkageName();
    l[TARGET] = n->getRawStaticDataMemberDeclaration();
  }
}

void describeBits(const APInt &bits, Record &r) {
  r.kind = Kind::Constant;
  r.size = bits.getBitWidth();
  r.offset = bits.getRawData()[0];
}

} // namespace

extern "C" {

// Fills a zeroed record. For a text, list or expression, returns its `size` elements.
const void *spivot_debug_describe(const Metadata *node, Record *record) {
  Record &r = *record;
  auto &l = r.links;
  if (auto *n = dyn_cast<DINode>(node))
    r.tag = n->getTag();
  if (auto *n = dyn_cast<MDString>(node)) {
    r.kind = Kind::Text;
    r.size = n->getLength();
    return n->bytes_begin();
  } else if (auto *n = dyn_cast<MDTuple>(node)) {
    static_assert(sizeof(MDOperand) == sizeof(Metadata *));
    r.kind = Kind::List;
    r.size = n->getNumOperands();
    return n->op_begin();
  } else if (auto *n = dyn_cast<DIExpression>(node)) {
    r.kind = Kind::Expression;
    r.size = n->getNumElements();
    return n->elements_begin();
  } else if (auto *n = dyn_cast<ConstantAsMetadata>(node)) {
    if (auto *integer = dyn_cast<ConstantInt>(n->getValue()))
      describeBits(integer->getValue(), r);
    else if (auto *real = dyn_cast<ConstantFP>(n->getValue()))
      describeBits(real->getValue().bitcastToAPInt(), r);
  } else if (auto *n = dyn_cast<DILocation>(node)) {
    r.kind = Kind::InlinedAt;
    r.line = n->getLine();
    r.column = n->getColumn();
    l[SCOPE] = n->getRawScope();
    l[TARGET] = n->getRawInlinedAt();
  } else if (auto *n = dyn_cast<DIVariable>(node)) {
    describeVariable(n, r);
  } else if (auto *n = dyn_cast<DIType>(node)) {
    describeType(n, r);
  } else if (auto *n = dyn_cast<DIScope>(node)) {
    describeScope(n, r);
  } else if (auto *n = dyn_cast<DISubrange>(node)) {
    describeBounds(n, r);
  } else if (auto *n = dyn_cast<DIGenericSubrange>(node)) {
    describeBounds(n, r);
  } else if (auto *n = dyn_cast<DIEnumerator>(node)) {
    r.kind = Kind::Enumerator;
    r.number = n->isUnsigned();
    r.offset = (n->isUnsigned() ? n->getValue().zextOrTrunc(64) : n->getValue().sextOrTrunc(64)).getZExtValue();
    l[NAME] = n->getRawName();
  } else if (auto *n = dyn_cast<DITemplateParameter>(node)) {
    r.kind = Kind::TemplateParameter;
    l[NAME] = n->getRawName();
    l[TYPE] = n->getRawType();
    if (auto *valued = dyn_cast<DITemplateValueParameter>(n))
      l[r.tag == dwarf::DW_TAG_GNU_template_parameter_pack ? ELEMENTS : VALUE] = valued->getValue();
  } else if (auto *n = dyn_cast<DIImportedEntity>(node)) {
    r.kind = Kind::Import;
    r.line = n->getLine();
    l[NAME] = n->getRawName();
    l[FILE_] = n->getRawFile();
    l[SCOPE] = n->getRawScope();
    l[TARGET] = n->getRawEntity();
  } else if (auto *n = dyn_cast<DIGlobalVariableExpression>(node)) {
    r.kind = Kind::PlacedGlobal;
    l[TARGET] = n->getRawVariable();
    l[VALUE] = n->getRawExpression();
  }
  return nullptr;
}

// `contents` are the elements of a text, list or expression. A new unit joins the module's list.
Metadata *spivot_debug_create(Module *module, const Record *record, const void *contents) {
  LLVMContext &c = module->getContext();
  const Record &r = *record;
  auto &l = r.links;
  auto text = [&](Link link) { return cast_or_null<MDString>(l[link]); };
  auto flags = DINode::DIFlags(r.flags);
  auto traits = DISubprogram::DISPFlags(r.traits);
  bool defines = traits & DISubprogram::SPFlagDefinition;
  switch (r.kind) {
  case Kind::Other:
  case Kind::CommonBlock:
    return nullptr;
  case Kind::Text:
    return MDString::get(c, StringRef(static_cast<const char *>(contents), r.size));
  case Kind::List:
    return MDTuple::get(c, ArrayRef(static_cast<Metadata *const *>(contents), r.size));
  case Kind::Expression:
    return DIExpression::get(c, ArrayRef(static_cast<const uint64_t *>(contents), r.size));
  case Kind::Constant:
    return ConstantAsMetadata::get(ConstantInt::get(c, APInt(64, r.offset).zextOrTrunc(r.size)));
  case Kind::File: {
    std::optional<DIFile::ChecksumInfo<MDString *>> checksum;
    if (r.number)
      checksum.emplace(DIFile::ChecksumKind(r.number), text(CHECKSUM));
    return DIFile::get(c, text(NAME), text(DIRECTORY), checksum, text(SOURCE));
  }
  case Kind::Unit: {
    auto *unit = DICompileUnit::getDistinct(
        c, DISourceLanguageName(r.number), l[FILE_], text(PRODUCER), traits & DISubprogram::SPFlagOptimized, nullptr,
        0, nullptr, DICompileUnit::FullDebug, l[ELEMENTS], l[RETAINED_TYPES], l[GLOBALS], l[IMPORTS], nullptr, 0,
        false, false, unsigned(DICompileUnit::DebugNameTableKind::None), false, nullptr, nullptr);
    module->getOrInsertNamedMetadata("llvm.dbg.cu")->addOperand(unit);
    return unit;
  }
  case Kind::BasicType:
    return DIBasicType::get(c, r.tag, text(NAME), r.size, 0, r.number, DINode::FlagZero);
  case Kind::DerivedType:
    return DIDerivedType::get(c, r.tag, text(NAME), cast_or_null<DIFile>(l[FILE_]), r.line,
                              cast_or_null<DIScope>(l[SCOPE]), cast_or_null<DIType>(l[TYPE]), r.size, 0, r.offset,
                              r.number ? std::optional(r.number - 1) : std::nullopt, std::nullopt, flags,
                              l[TARGET] ? l[TARGET] : l[VALUE]);
  case Kind::CompositeType:
    if (r.tag == dwarf::DW_TAG_array_type)
      return DICompositeType::get(c, r.tag, nullptr, nullptr, 0, nullptr, l[TYPE], r.size, 0, 0, flags, l[ELEMENTS], 0,
                                  std::nullopt, nullptr, nullptr, nullptr, nullptr, l[DATA_LOCATION], l[ASSOCIATED],
                                  l[ALLOCATED], l[RANK]);
    return DICompositeType::getDistinct(c, r.tag, text(NAME), l[FILE_], r.line, l[SCOPE], l[TYPE], r.size, 0, 0, flags,
                                        l[ELEMENTS], 0, std::nullopt, nullptr, l[TEMPLATE_PARAMETERS],
                                        text(LINKAGE_NAME));
  case Kind::FunctionType:
    return DISubroutineType::get(c, flags, 0, l[ELEMENTS]);
  case Kind::StringType: {
    bool computed = isa_and_nonnull<DIExpression>(l[LENGTH]);
    return DIStringType::get(c, r.tag, text(NAME), computed ? nullptr : l[LENGTH], computed ? l[LENGTH] : nullptr,
                             l[DATA_LOCATION], r.size, 0, r.number);
  }
  case Kind::Subrange:
    return DISubrange::get(c, l[COUNT], l[LOWER_BOUND], l[UPPER_BOUND], l[STRIDE]);
  case Kind::Enumerator:
    return DIEnumerator::get(c, APInt(64, r.offset), r.number, text(NAME));
  case Kind::TemplateParameter:
    if (r.tag == dwarf::DW_TAG_template_type_parameter)
      return DITemplateTypeParameter::get(c, text(NAME), l[TYPE], false);
    return DITemplateValueParameter::get(c, r.tag, text(NAME), l[TYPE], false, l[ELEMENTS] ? l[ELEMENTS] : l[VALUE]);
  case Kind::Subprogram:
    if (!defines)
      return DISubprogram::get(c, l[SCOPE], text(NAME), text(LINKAGE_NAME), l[FILE_], r.line, l[TYPE], r.number,
                               nullptr, 0, 0, flags, traits, nullptr);
    return DISubprogram::getDistinct(c, l[SCOPE], text(NAME), text(LINKAGE_NAME), l[FILE_], r.line, l[TYPE], r.number,
                                     nullptr, 0, 0, flags, traits, l[UNIT], l[TEMPLATE_PARAMETERS], l[TARGET],
                                     l[ELEMENTS]);
  case Kind::Block:
    return DILexicalBlock::getDistinct(c, l[SCOPE], l[FILE_], r.line, r.column);
  case Kind::BlockFile:
    return DILexicalBlockFile::get(c, l[SCOPE], l[FILE_], r.number);
  case Kind::Namespace:
    return DINamespace::get(c, l[SCOPE], text(NAME), flags & DINode::FlagExportSymbols);
  case Kind::Module:
    return DIModule::get(c, l[FILE_], l[SCOPE], text(NAME), text(MACROS), text(INCLUDE_PATH), text(API_NOTES), r.line,
                         r.number);
  case Kind::Import:
    return DIImportedEntity::get(c, r.tag, l[SCOPE], l[TARGET], l[FILE_], r.line, text(NAME));
  case Kind::GlobalVariable:
    return DIGlobalVariable::getDistinct(c, l[SCOPE], text(NAME), text(LINKAGE_NAME), l[FILE_], r.line, l[TYPE],
                                         traits & DISubprogram::SPFlagLocalToUnit, defines, l[TARGET], nullptr, 0,
                                         nullptr);
  case Kind::PlacedGlobal:
    return DIGlobalVariableExpression::get(c, l[TARGET], l[VALUE]);
  case Kind::LocalVariable:
    return DILocalVariable::get(c, l[SCOPE], text(NAME), l[FILE_], r.line, l[TYPE], r.number, flags, 0, nullptr);
  case Kind::InlinedAt:
    return DILocation::getDistinct(c, r.line, r.column, l[SCOPE], l[TARGET]);
  }
  return nullptr;
}

// Sets a list of a unit, a class or a function definition: the links through which all cycles run.
void spivot_debug_set_list(Metadata *node, uint32_t link, MDTuple *list) {
  if (auto *n = dyn_cast<DICompileUnit>(node)) {
    switch (link) {
    case ELEMENTS: return n->replaceEnumTypes(list);
    case RETAINED_TYPES: return n->replaceRetainedTypes(list);
    case GLOBALS: return n->replaceGlobalVariables(list);
    case IMPORTS: return n->replaceImportedEntities(list);
    }
  } else if (auto *n = dyn_cast<DICompositeType>(node)) {
    link == ELEMENTS ? n->replaceElements(list) : n->replaceTemplateParams(list);
  } else if (auto *n = dyn_cast<DISubprogram>(node)) {
    n->replaceRetainedNodes(list);
  }
}

const Metadata *spivot_debug_unit(const Module *module, uint32_t index) {
  auto *units = module->getNamedMetadata("llvm.dbg.cu");
  return units && index < units->getNumOperands() ? units->getOperand(index) : nullptr;
}

uint32_t spivot_debug_dwarf_version(const Module *module) { return module->getDwarfVersion(); }

void spivot_debug_set_versions(Module *module, uint32_t dwarfVersion) {
  if (dwarfVersion && !module->getModuleFlag("Dwarf Version"))
    module->addModuleFlag(Module::Max, "Dwarf Version", dwarfVersion);
  if (!module->getModuleFlag("Debug Info Version"))
    module->addModuleFlag(Module::Warning, "Debug Info Version", DEBUG_METADATA_VERSION);
}

const Metadata *spivot_debug_attachment(const GlobalObject *object, uint32_t index) {
  SmallVector<MDNode *, 2> attached;
  object->getMetadata(LLVMContext::MD_dbg, attached);
  return index < attached.size() ? attached[index] : nullptr;
}

void spivot_debug_attach(Value *value, MDNode *node) {
  if (isa<DISubprogram>(node) ? isa<Function>(value) : isa<GlobalVariable>(value))
    cast<GlobalObject>(value)->addMetadata(LLVMContext::MD_dbg, *node);
}

const DILocation *spivot_debug_location(const Instruction *instruction) { return instruction->getDebugLoc().get(); }

void spivot_debug_describe_location(const DILocation *location, Location *out) {
  *out = {location->getLine(), location->getColumn(), location->getRawScope(), location->getRawInlinedAt()};
}

DILocation *spivot_debug_create_location(const Location *l) {
  return DILocation::get(cast<MDNode>(l->scope)->getContext(), l->line, l->column, l->scope, l->inlinedAt);
}

// The verifier wants a location on each call between two functions that have debug information.
void spivot_debug_locate_calls(Module *module) {
  for (Function &callee : *module)
    if (callee.getSubprogram())
      for (User *user : callee.users())
        if (auto *call = dyn_cast<CallBase>(user); call && call->getParent() && !call->getDebugLoc())
          if (DISubprogram *caller = call->getFunction()->getSubprogram())
            call->setDebugLoc(DILocation::get(module->getContext(), 0, 0, caller));
}

// The variable record before an instruction that follows `previous`, or the first if that is null.
const DbgVariableRecord *spivot_debug_next_record(const Instruction *instruction, DbgVariableRecord *previous,
                                                  VariableRecord *out) {
  if (!instruction->DebugMarker)
    return nullptr;
  auto &records = instruction->DebugMarker->StoredDbgRecords;
  for (auto at = previous ? std::next(previous->getIterator()) : records.begin(); at != records.end(); ++at)
    if (auto *record = dyn_cast<DbgVariableRecord>(&*at)) {
      bool holdsValues = !isa_and_nonnull<MDNode>(record->getRawLocation()) && record->getRawLocation();
      *out = {record->getRawVariable(), record->getRawExpression(), record->getDebugLoc().get(),
              holdsValues ? record->getNumVariableLocationOps() : 0, record->isDbgDeclare()};
      return record;
    }
  return nullptr;
}

Value *spivot_debug_record_value(const DbgVariableRecord *record, uint32_t index) {
  return record->getVariableLocationOp(index);
}

// The verifier lets a record name a value that does not exist yet. `tree` keeps the last function's tree.
bool spivot_debug_value_exists(DominatorTree **tree, const Value *value, Instruction *before) {
  auto *definition = dyn_cast<Instruction>(value);
  if (!definition)
    return true;
  if (definition->getParent() == before->getParent())
    return definition->comesBefore(before);
  if (definition->getParent()->isEntryBlock())
    return true;
  if (!*tree)
    *tree = new DominatorTree(*before->getFunction());
  else if ((*tree)->getRoot()->getParent() != before->getFunction())
    (*tree)->recalculate(*before->getFunction());
  return (*tree)->isReachableFromEntry(before->getParent()) &&
         (*tree)->dominates(definition->getParent(), before->getParent());
}

void spivot_debug_dispose_tree(DominatorTree *tree) { delete tree; }

// Puts a record at the end of a block. A null value is one that was optimised out.
void spivot_debug_append_record(BasicBlock *block, const VariableRecord *r, Value *value) {
  LLVMContext &c = block->getContext();
  auto *expression = cast<DIExpression>(r->expression);
  bool declares = r->declares && value && value->getType()->isIntOrPtrTy();
  if (!value || (r->declares && !declares) || !value->getType()->isFirstClassType() || value->getType()->isLabelTy())
    value = PoisonValue::get(Type::getInt32Ty(c));
  auto *single = ValueAsMetadata::get(value);
  auto isArgument = [](DIExpression::ExprOperand op) { return op.getOp() == dwarf::DW_OP_LLVM_arg; };
  Metadata *place = single;
  if (any_of(expression->expr_ops(), isArgument))
    place = DIArgList::get(c, {single});
  auto type = declares ? DbgVariableRecord::LocationType::Declare : DbgVariableRecord::LocationType::Value;
  auto *record = new DbgVariableRecord(place, cast<DILocalVariable>(r->variable), expression, r->location, type);
  Instruction *terminator = block->getTerminator();
  block->insertDbgRecordBefore(record, terminator ? terminator->getIterator() : block->end());
}

// Writes the bits of a number, a vector of numbers or a null pointer. Returns how many there are, or 0.
uint32_t spivot_debug_constant_bits(const Module *module, const Value *value, uint32_t *words, uint32_t capacity) {
  auto *constant = dyn_cast<Constant>(value);
  Type *type = value->getType();
  auto *vector = dyn_cast<FixedVectorType>(type);
  if (!constant || !(type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy() || type->isPointerTy()))
    return 0;
  uint64_t lanes = vector ? vector->getNumElements() : 1;
  uint64_t width = type->isPointerTy() ? module->getDataLayout().getPointerTypeSizeInBits(type)
                                       : type->getScalarSizeInBits();
  if (lanes * width > 32 * uint64_t(capacity))
    return 0;
  APInt bits(32 * capacity, 0);
  for (unsigned lane = 0; lane < lanes; ++lane) {
    auto *scalar = vector ? constant->getAggregateElement(lane) : constant;
    if (auto *integer = dyn_cast_or_null<ConstantInt>(scalar))
      bits.insertBits(integer->getValue(), lane * width);
    else if (auto *real = dyn_cast_or_null<ConstantFP>(scalar))
      bits.insertBits(real->getValue().bitcastToAPInt(), lane * width);
    else if (!isa_and_nonnull<ConstantPointerNull>(scalar))
      return 0;
  }
  for (unsigned word = 0; word < capacity; ++word)
    words[word] = bits.extractBitsAsZExtValue(32, 32 * word);
  return lanes * width;
}
}
