// The options of spivot's C++ layer, under the names that callers of Khronos's translator use.
#ifndef SPIVOT_LLVMSPIRVOPTS_H
#define SPIVOT_LLVMSPIRVOPTS_H

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Config/llvm-config.h>

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#if LLVM_VERSION_MAJOR < 15
#error "spivot's C++ layer needs LLVM 15 or later"
#endif

// LLVM 15 has an optional type of its own, and is the last release that builds as C++14.
#if LLVM_VERSION_MAJOR == 15
#include <llvm/ADT/Optional.h>
#else
#include <optional>
#endif

// One process may hold drivers built on several releases of LLVM, or on Khronos's library. An inline namespace for each
// release keeps their symbols apart.
#define SPIVOT_JOIN_TOKENS(A, B) A##B
#define SPIVOT_JOIN(A, B) SPIVOT_JOIN_TOKENS(A, B)
#define SPIVOT_NAMESPACE SPIVOT_JOIN(spivot_llvm, LLVM_VERSION_MAJOR)

namespace SPIRV {
inline namespace SPIVOT_NAMESPACE {

namespace spivot_detail {
#if LLVM_VERSION_MAJOR == 15
template <class T> using Optional = llvm::Optional<T>;
#else
template <class T> using Optional = std::optional<T>;
#endif
} // namespace spivot_detail

/// Each value is the second word of a module of that version. PoCL's build reads the line of MaximumVersion as text.
enum class VersionNumber : uint32_t {
  SPIRV_1_0 = 0x10000,
  SPIRV_1_1 = 0x10100,
  SPIRV_1_2 = 0x10200,
  SPIRV_1_3 = 0x10300,
  SPIRV_1_4 = 0x10400,
  SPIRV_1_5 = 0x10500,
  SPIRV_1_6 = 0x10600,
  MinimumVersion = SPIRV_1_0,
  MaximumVersion = SPIRV_1_6,
};

/// The extensions that spivot knows lie between First and Last.
enum class ExtensionID : uint32_t {
  First,
#define EXT(Name) Name,
#include "LLVMSPIRVExtensions.inc"
#undef EXT
  Last,
};

enum class BIsRepresentation { OpenCL12, OpenCL20, SPIRVFriendlyIR };
enum class BuiltinFormat { Function, Global };
enum class ExtInst { None, OpenCL };
enum class FPContractMode { On, Off, Fast };
enum class SPIRVDbgErrorHandlingKinds { Abort, Exit, Ignore };

/// SPIRV_Debug gives OpenCL.DebugInfo.100 too.
enum class DebugInfoEIS {
  SPIRV_Debug,
  OpenCL_DebugInfo_100,
  NonSemantic_Shader_DebugInfo_100,
  NonSemantic_Shader_DebugInfo_200,
};

/// The address spaces of the reader's IR, unless an AddrSpaceMap gives them other numbers.
enum SPIRAddressSpace : uint32_t {
  SPIRAS_Private,
  SPIRAS_Global,
  SPIRAS_Constant,
  SPIRAS_Local,
  SPIRAS_Generic,
  SPIRAS_GlobalDevice,
  SPIRAS_GlobalHost,
  SPIRAS_Input,
  SPIRAS_Output,
  SPIRAS_CodeSectionINTEL,
  SPIRAS_Count,
};
using AddrSpaceMap = std::array<uint32_t, SPIRAS_Count>;

/// Such as "1.2".
inline std::string formatVersionNumber(uint32_t Word) {
  return std::to_string(Word >> 16) + "." + std::to_string((Word >> 8) & 0xFF);
}

/// What readSpirv and writeSpirv may do. By default: any version, no extension, and the builtins of OpenCL C 1.2.
class TranslatorOpts {
public:
  using ExtensionsStatusMap = std::map<ExtensionID, spivot_detail::Optional<bool>>;
  using ArgList = llvm::SmallVector<llvm::StringRef, 4>;

  TranslatorOpts() = default;
  TranslatorOpts(VersionNumber Highest, const ExtensionsStatusMap &Choices = {}) : Version(Highest) {
    for (const auto &Choice : Choices)
      if (Choice.second)
        Extensions[Choice.first] = *Choice.second;
  }
  /// For callers that keep their extensions in a plain map.
  template <class Compare, class Allocator>
  TranslatorOpts(VersionNumber Highest, const std::map<ExtensionID, bool, Compare, Allocator> &Choices)
      : Version(Highest), Extensions(Choices.begin(), Choices.end()) {}

  // Both directions.

  VersionNumber getMaxVersion() const { return Version; }
  bool isAllowedToUseVersion(VersionNumber Wanted) const { return Wanted <= Version; }

  /// Like `--ext=+all`, this does not make the writer use untyped pointers.
  void enableAllExtensions() {
    AllExtensions = true;
    for (auto &Choice : Extensions)
      Choice.second = true;
  }
  /// An extension that was ruled out by name stays so.
  void setAllowedToUseExtension(ExtensionID ID, bool Allowed = true) {
    Extensions.emplace(ID, Allowed).first->second &= Allowed;
  }
  bool isAllowedToUseExtension(ExtensionID ID) const {
    auto Choice = Extensions.find(ID);
    return Choice == Extensions.end() ? AllExtensions : Choice->second;
  }

  void setPreserveOCLKernelArgTypeMetadataThroughString(bool On) { ArgumentTypes = On; }
  bool shouldPreserveOCLKernelArgTypeMetadataThroughString() const { return ArgumentTypes; }

  /// It is accepted, and has no effect: a failure always comes back to the caller.
  void setErrorHandlingKind(SPIRVDbgErrorHandlingKinds Kind) { ErrorHandling = Kind; }
  SPIRVDbgErrorHandlingKinds getErrorHandlingKind() const { return ErrorHandling; }

  // Writing.

  void setFPContractMode(FPContractMode Mode) { Contraction = Mode; }
  FPContractMode getFPContractMode() const { return Contraction; }

  void setDebugInfoEIS(DebugInfoEIS Format) { DebugFormat = Format; }
  DebugInfoEIS getDebugInfoEIS() const { return DebugFormat; }

  void setAllowExtraDIExpressionsEnabled(bool On) { ExtraExpressions = On; }
  bool allowExtraDIExpressions() const { return ExtraExpressions; }

  void setPreserveAuxData(bool On) { AuxData = On; }
  bool preserveAuxData() const { return AuxData; }

  void setReplaceLLVMFmulAddWithOpenCLMad(bool On) { UsesMad = On; }
  bool shouldReplaceLLVMFmulAddWithOpenCLMad() const { return UsesMad; }
  void setExtInst(ExtInst Set) { UsesMad = Set == ExtInst::OpenCL; }

  /// Imports the intrinsics that have no translation and start with one of these prefixes. An empty prefix matches all.
  void setSPIRVAllowUnknownIntrinsics(const ArgList &Prefixes) {
    IntrinsicPrefixes = std::vector<std::string>(Prefixes.begin(), Prefixes.end());
  }
  bool isSPIRVAllowUnknownIntrinsicsEnabled() const { return !IntrinsicPrefixes.empty(); }

  /// These two are accepted, and have no effect.
  void setMemToRegEnabled(bool) {}
  void setUseLLVMTarget(bool) {}

  // Reading.

  void setDesiredBIsRepresentation(BIsRepresentation Vocabulary) { Builtins = Vocabulary; }
  BIsRepresentation getDesiredBIsRepresentation() const { return Builtins; }

  void setBuiltinFormat(BuiltinFormat Format) { BuiltinVariables = Format; }
  BuiltinFormat getBuiltinFormat() const { return BuiltinVariables; }

  void enableGenArgNameMD() { ArgumentNames = true; }
  void setGenKernelArgNameMDEnabled(bool On) { ArgumentNames = On; }
  bool isGenArgNameMDEnabled() const { return ArgumentNames; }

  void setEmitFunctionPtrAddrSpace(bool On) { FunctionSpace = On; }
  bool shouldEmitFunctionPtrAddrSpace() const { return FunctionSpace; }

  /// Names the GPU that a module of AMD's flavour is read for, such as "gfx1100" or "gfx90a:xnack+".
  void setAMDGCNSPIRVOffloadArch(llvm::StringRef Arch) { OffloadArch = Arch.str(); }
  const std::string &getAMDGCNSPIRVOffloadArch() const { return OffloadArch; }

  /// As `--target`, `--address-space-map` and `--function-address-space` of `spivot read`.
  void setSPIRVTargetTriple(llvm::StringRef Triple) { Target = Triple.str(); }
  const std::string &getSPIRVTargetTriple() const { return Target; }
  void setAddrSpaceMap(const AddrSpaceMap &Numbers) { Spaces = Numbers; }
  void setFunctionProgramAddrSpace(uint32_t Number) { ProgramSpace = Number; }

  /// A constant takes as many of the low bits as it has. An id that the module lacks is ignored.
  void setSpecConst(uint32_t ID, uint64_t Bits) { SpecConstants[ID] = Bits; }
  bool getSpecializationConstant(uint32_t ID, uint64_t &Bits) const {
    if (SpecConstants.count(ID) == 0)
      return false;
    Bits = SpecConstants.at(ID);
    return true;
  }

private:
  friend struct SpivotFlags;

  VersionNumber Version = VersionNumber::MaximumVersion;
  /// The extensions that were named. AllExtensions decides for the others.
  std::map<ExtensionID, bool> Extensions;
  std::map<uint32_t, uint64_t> SpecConstants;
  std::vector<std::string> IntrinsicPrefixes;
  std::string Target;
  std::string OffloadArch;
  SPIRVDbgErrorHandlingKinds ErrorHandling = SPIRVDbgErrorHandlingKinds::Exit;
  spivot_detail::Optional<AddrSpaceMap> Spaces;
  spivot_detail::Optional<uint32_t> ProgramSpace;
  BIsRepresentation Builtins = BIsRepresentation::OpenCL12;
  BuiltinFormat BuiltinVariables = BuiltinFormat::Function;
  DebugInfoEIS DebugFormat = DebugInfoEIS::OpenCL_DebugInfo_100;
  FPContractMode Contraction = FPContractMode::On;
  bool AllExtensions = false;
  bool ArgumentNames = false;
  bool ArgumentTypes = false;
  bool AuxData = false;
  bool ExtraExpressions = false;
  bool FunctionSpace = false;
  bool UsesMad = true;
};

} // namespace SPIVOT_NAMESPACE
} // namespace SPIRV

#endif
