// How LLVMSPIRVLib.h calls spivot's C API. Nothing here is for callers.
#ifndef SPIVOT_SPIVOTCALLS_H
#define SPIVOT_SPIVOTCALLS_H

// Relative, because some callers put only this folder on their include path.
#include "../spivot.h"
#include "LLVMSPIRVOpts.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

#include <algorithm>
#include <istream>
#include <memory>

namespace SPIRV {
inline namespace SPIVOT_NAMESPACE {
namespace spivot_detail {

using Strings = std::vector<std::string>;

/// A finished call of the C API.
class Result {
public:
  explicit Result(spivot_result *Owned) : Raw(Owned, spivot_result_free) {}

  spivot_status status() const { return spivot_result_status(Raw.get()); }
  llvm::StringRef output() const {
    return {static_cast<const char *>(spivot_result_data(Raw.get())), spivot_result_size(Raw.get())};
  }
  /// After a failure, also stores the error in Message. No warning of spivot's bears on a result, so none is passed on.
  bool succeeded(std::string &Message) const {
    if (status() != SPIVOT_OK)
      Message = spivot_result_messages(Raw.get());
    return status() == SPIVOT_OK;
  }

private:
  std::unique_ptr<spivot_result, void (*)(spivot_result *)> Raw;
};

inline Result call(decltype(spivot_write) *Function, llvm::StringRef Input, const Strings &Flags) {
  std::vector<const char *> Pointers(Flags.size() + 1, nullptr);
  std::transform(Flags.begin(), Flags.end(), Pointers.begin(), [](const std::string &Flag) { return Flag.c_str(); });
  return Result(Function(Input.data(), Input.size(), Pointers.data()));
}

inline std::string readAll(std::istream &In) {
  std::string Bytes;
  char Block[4096];
  // Through the buffer, so that a stream which throws at its end does not.
  while (std::streamsize Count = In ? In.rdbuf()->sgetn(Block, sizeof Block) : 0)
    Bytes.append(Block, static_cast<size_t>(Count));
  return Bytes;
}

struct SpecConstant {
  uint32_t ID;
  uint32_t Bytes;
  std::string Type;
};

/// What `spivot info --json` says of a module. It is empty after a failure.
class Info {
public:
  explicit Info(llvm::StringRef Module) : Call(spivot_info(Module.data(), Module.size())) {
    if (Call.status() == SPIVOT_OK)
      Json = std::move(*llvm::cantFail(llvm::json::parse(Call.output())).getAsObject());
  }

  const Result &result() const { return Call; }

  std::string string(llvm::StringRef Key) const { return text(Json.get(Key)); }

  Strings strings(llvm::StringRef Key) const {
    Strings Items;
    if (const llvm::json::Array *List = Json.getArray(Key))
      for (const llvm::json::Value &Item : *List)
        Items.push_back(text(&Item));
    return Items;
  }

  std::vector<SpecConstant> specConstants() const {
    std::vector<SpecConstant> Constants;
    if (const llvm::json::Array *List = Json.getArray("spec_constants"))
      for (const llvm::json::Value &Item : *List) {
        const llvm::json::Object &Fields = *Item.getAsObject();
        Constants.push_back({number(Fields.get("id")), number(Fields.get("size")), text(Fields.get("type"))});
      }
    return Constants;
  }

private:
  static std::string text(const llvm::json::Value *Value) {
    return Value ? Value->getAsString().value_or("").str() : "";
  }
  static uint32_t number(const llvm::json::Value *Value) {
    return static_cast<uint32_t>(Value->getAsInteger().value_or(0));
  }

  Result Call;
  llvm::json::Object Json;
};

/// The name of each ExtensionID, by its number.
inline llvm::ArrayRef<const char *> extensionNames() {
  static const char *const Names[] = {
      "",
#define EXT(Name) #Name,
#include "LLVMSPIRVExtensions.inc"
#undef EXT
  };
  return Names;
}

} // namespace spivot_detail

/// Spells TranslatorOpts as the flags of `spivot write` and `spivot read`.
struct SpivotFlags {
  using Strings = spivot_detail::Strings;

  static Strings forWriting(const TranslatorOpts &Opts) {
    Strings Flags = {
        "--keep-hints",
        "--max-version=" + formatVersionNumber(static_cast<uint32_t>(Opts.Version)),
        "--ext=" + extensions(Opts),
        "--fp-contract=" + pick(Opts.Contraction, {"on", "off", "fast"}),
        "--debug-info=" +
            pick(Opts.DebugFormat, {"ocl-100", "ocl-100", "nonsemantic-shader-100", "nonsemantic-shader-200"}),
    };
    for (const std::string &Prefix : Opts.IntrinsicPrefixes)
      Flags.push_back("--allow-unknown-intrinsics=" + Prefix);
    addSwitches(Flags, {{Opts.ExtraExpressions, "--allow-extra-diexpressions"},
                        {Opts.AuxData, "--preserve-auxdata"},
                        {!Opts.UsesMad, "--split-fmuladd"},
                        {Opts.ArgumentTypes, "--kernel-arg-types"}});
    return Flags;
  }

  static Strings forReading(const TranslatorOpts &Opts, const spivot_detail::Info &Module, bool IsForAMD) {
    // A later release loads the bitcode of the newest that spivot knows.
    Strings Flags = {"--llvm=" + std::to_string(std::min(LLVM_VERSION_MAJOR, SPIVOT_NEWEST_LLVM))};
    // ROCm compiles what it gets for the GPU, with no further step.
    if (IsForAMD && Opts.Target.empty() && !Opts.Spaces && !Opts.ProgramSpace) {
      Flags.emplace_back("--target=amdgcn-amd-amdhsa");
      if (!Opts.OffloadArch.empty())
        Flags.push_back("--processor=" + Opts.OffloadArch.substr(0, Opts.OffloadArch.find(':')));
    } else {
      Flags.push_back("--builtins=" + pick(Opts.Builtins, {"cl1.2", "cl2.0", "spirv"}));
    }
    if (!Opts.Target.empty())
      Flags.push_back("--target=" + Opts.Target);
    if (Opts.ProgramSpace)
      Flags.push_back("--function-address-space=" + std::to_string(*Opts.ProgramSpace));
    for (size_t Space = 0; Opts.Spaces && Space < SPIRAS_Count; ++Space)
      Flags.push_back("--address-space-map=" + std::to_string(Space) + ":" + std::to_string((*Opts.Spaces)[Space]));
    for (const spivot_detail::SpecConstant &Constant : Module.specConstants()) {
      uint64_t Bits = 0;
      if (!Opts.getSpecializationConstant(Constant.ID, Bits))
        continue;
      if (Constant.Type == "i1")
        Bits = Bits != 0;
      else if (Constant.Bytes < sizeof Bits)
        Bits &= (uint64_t{1} << (8 * Constant.Bytes)) - 1;
      Flags.push_back("--spec-const=" + std::to_string(Constant.ID) + "=0x" + llvm::utohexstr(Bits));
    }
    // A caller that asks for OpenCL C's builtins links a library of them, and that takes images as pointers.
    addSwitches(Flags, {{Opts.Builtins != BIsRepresentation::SPIRVFriendlyIR, "--handles-as-pointers"},
                        {Opts.BuiltinVariables == BuiltinFormat::Global, "--builtin-globals"},
                        {Opts.ArgumentNames, "--kernel-arg-names"},
                        {Opts.ArgumentTypes, "--kernel-arg-types"},
                        {Opts.FunctionSpace, "--function-pointer-address-space"}});
    return Flags;
  }

private:
  /// Names holds the spelling of each value of the enumeration, in order.
  template <class Enum> static std::string pick(Enum Value, llvm::ArrayRef<const char *> Names) {
    const auto Index = static_cast<size_t>(Value);
    return Index < Names.size() ? Names[Index] : std::to_string(Index);
  }

  static std::string extensions(const TranslatorOpts &Opts) {
    std::string List = Opts.AllExtensions ? "+all" : "-all";
    for (const auto &Choice : Opts.Extensions)
      if (Choice.first > ExtensionID::First && Choice.first < ExtensionID::Last)
        List += (Choice.second ? ",+" : ",-") + pick(Choice.first, spivot_detail::extensionNames());
    return List;
  }

  static void addSwitches(Strings &Flags, std::initializer_list<std::pair<bool, const char *>> Switches) {
    for (const auto &Switch : Switches)
      if (Switch.first)
        Flags.emplace_back(Switch.second);
  }
};

} // namespace SPIVOT_NAMESPACE
} // namespace SPIRV

#endif
