// The attributes of functions and global variables, as text. src/llvm/auxdata.rs is the only caller.

#include "llvm/ADT/StringExtras.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

namespace {

struct Text {
  const char *data;
  size_t length;
  Text(StringRef text) : data(text.data()), length(text.size()) {}
  StringRef get() const { return {data, length}; }
};

using Visit = void (*)(void *state, Text name, Text value);

// LLVM's own attributes are spelt as in IR text, such as `memory(read)`, which only its parser reads.
Attribute parseAttribute(LLVMContext &context, StringRef name, StringRef value) {
  Attribute::AttrKind kind = Attribute::getAttrKindFromName(name.split('(').first);
  auto isPlain = [](char c) { return isAlnum(c) || StringRef("_(),: \"").contains(c); };
  if (!value.empty() || kind == Attribute::None || !all_of(name, isPlain))
    return Attribute::get(context, name, value);
  if (!Attribute::canUseAsFnAttr(kind))
    return {};
  if (Attribute::isEnumAttrKind(kind))
    return Attribute::get(context, kind);
  SMDiagnostic ignored;
  auto module = parseAssemblyString(("declare void @f() " + name).str(), ignored, context);
  return module ? module->getFunction("f")->getFnAttribute(kind) : Attribute();
}

} // namespace

extern "C" {

void spivot_auxdata_visit_attributes(const GlobalObject *object, void *state, Visit visit) {
  auto *function = dyn_cast<Function>(object);
  for (Attribute it : function ? function->getAttributes().getFnAttrs() : cast<GlobalVariable>(object)->getAttributes())
    if (it.isStringAttribute())
      visit(state, it.getKindAsString(), it.getValueAsString());
    else
      visit(state, StringRef(it.getAsString()), StringRef());
}

void spivot_auxdata_add_attribute(Value *object, Text name, Text value) {
  Attribute attribute = parseAttribute(object->getContext(), name.get(), value.get());
  if (auto *function = dyn_cast<Function>(object); function && attribute.isValid())
    function->addFnAttr(attribute);
  else if (auto *variable = dyn_cast<GlobalVariable>(object); variable && attribute.isValid())
    variable->setAttributes(variable->getAttributes().addAttributes(
        object->getContext(), AttributeSet::get(object->getContext(), {attribute})));
}
}
