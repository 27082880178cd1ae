// spivot behind the C++ interface of Khronos's SPIRV-LLVM-Translator, for programs that link that library.
//
// It is all in headers, so it is compiled with the caller's own LLVM, and exchanges bitcode with libspivot. A failure
// comes back as `false` and a message. Nothing here prints, exits or throws.
#ifndef SPIVOT_LLVMSPIRVLIB_H
#define SPIVOT_LLVMSPIRVLIB_H

#include "LLVMSPIRVOpts.h"
#include "SpivotCalls.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/raw_ostream.h>

#include <iostream>

namespace SPIRV {
inline namespace SPIVOT_NAMESPACE {

/// What a module needs of a driver. The numbers are those of the SPIR-V specification.
struct SPIRVModuleReport {
  VersionNumber Version;
  uint32_t MemoryModel;
  uint32_t AddrModel;
  std::vector<std::string> Extensions;
  std::vector<std::string> ExtendedInstructionSets;
  std::vector<uint32_t> Capabilities;
};

/// The same, with names in place of the numbers.
struct SPIRVModuleTextReport {
  std::string Version;
  std::string MemoryModel;
  std::string AddrModel;
  std::vector<std::string> Extensions;
  std::vector<std::string> ExtendedInstructionSets;
  std::vector<std::string> Capabilities;
};

namespace spivot_detail {

enum : uint32_t {
  Magic = 0x07230203,
  HeaderWords = 5,
  OpMemoryModel = 14,
  OpCapability = 17,
  AMDGeneratorVersion = 0xFFFF
};

/// A word of a module in either byte order, or 0 beyond its end.
inline uint32_t wordAt(llvm::StringRef Module, size_t Index) {
  using namespace llvm::support::endian;
  if (Index >= Module.size() / 4)
    return 0;
  const char *Word = Module.data() + 4 * Index;
  return read32be(Module.data()) == Magic ? read32be(Word) : read32le(Word);
}

inline SPIRVModuleReport reportOf(llvm::StringRef Module, const Info &About) {
  SPIRVModuleReport Report = {static_cast<VersionNumber>(wordAt(Module, 1)),
                              0,
                              0,
                              About.strings("extensions"),
                              About.strings("instruction_sets"),
                              {}};
  // The upper half of an instruction's first word is its length.
  for (size_t At = HeaderWords; wordAt(Module, At) >> 16 != 0; At += wordAt(Module, At) >> 16) {
    const uint32_t Opcode = wordAt(Module, At) & 0xFFFF;
    if (Opcode == OpCapability)
      Report.Capabilities.push_back(wordAt(Module, At + 1));
    if (Opcode == OpMemoryModel) {
      Report.AddrModel = wordAt(Module, At + 1);
      Report.MemoryModel = wordAt(Module, At + 2);
    }
  }
  return Report;
}

/// Why the options rule the module out; empty if they do not.
inline std::string objection(const TranslatorOpts &Opts, llvm::StringRef Module, const Info &About) {
  if (!Opts.isAllowedToUseVersion(static_cast<VersionNumber>(wordAt(Module, 1))))
    return "error: the module is SPIR-V " + About.string("version") + ", and the options allow at most " +
           formatVersionNumber(static_cast<uint32_t>(Opts.getMaxVersion())) + "\n";
  const llvm::ArrayRef<const char *> Names = extensionNames();
  for (const std::string &Name : About.strings("extensions")) {
    const auto *Known = std::find(Names.begin(), Names.end(), Name);
    if (Known != Names.end() && !Opts.isAllowedToUseExtension(static_cast<ExtensionID>(Known - Names.begin())))
      return "error: the module uses " + Name + ", which the options do not allow\n";
  }
  return "";
}

inline TranslatorOpts withAllExtensions() {
  TranslatorOpts Opts;
  Opts.enableAllExtensions();
  return Opts;
}

} // namespace spivot_detail

/// Whether the bytes start with SPIR-V's magic number.
inline bool isSpirvBinary(const std::string &Bytes) { return spivot_detail::wordAt(Bytes, 0) == spivot_detail::Magic; }

/// Empty for a damaged module. Status is a spivot_status, which getErrorMessage explains.
inline spivot_detail::Optional<SPIRVModuleReport> getSpirvReport(std::istream &In, int &Status) {
  const std::string Module = spivot_detail::readAll(In);
  const spivot_detail::Info About(Module);
  Status = About.result().status();
  if (Status != SPIVOT_OK)
    return {};
  return spivot_detail::reportOf(Module, About);
}

inline spivot_detail::Optional<SPIRVModuleReport> getSpirvReport(std::istream &In) {
  int Status = 0;
  return getSpirvReport(In, Status);
}

inline std::string getErrorMessage(int Status) {
  if (Status == SPIVOT_OK)
    return "success";
  return Status == SPIVOT_INVALID_INPUT ? "the input is not a valid SPIR-V module" : "spivot cannot read the module";
}

inline SPIRVModuleTextReport formatSpirvReport(const SPIRVModuleReport &Report) {
  using namespace spivot_detail;
  // spivot knows the names, and gives them for a module that holds only these numbers.
  std::vector<uint32_t> Words = {Magic, static_cast<uint32_t>(VersionNumber::MinimumVersion), 0, 1, 0};
  for (const uint32_t Capability : Report.Capabilities)
    Words.insert(Words.end(), {2 << 16 | OpCapability, Capability});
  Words.insert(Words.end(), {3 << 16 | OpMemoryModel, Report.AddrModel, Report.MemoryModel});
  const Info About({reinterpret_cast<const char *>(Words.data()), 4 * Words.size()});
  return {formatVersionNumber(static_cast<uint32_t>(Report.Version)),
          About.string("memory_model"),
          About.string("addressing_model"),
          Report.Extensions,
          Report.ExtendedInstructionSets,
          About.strings("capabilities")};
}

} // namespace SPIVOT_NAMESPACE
} // namespace SPIRV

namespace llvm {
inline namespace SPIVOT_NAMESPACE {

/// A specialization constant: its SpecId, its size in bytes, and a type such as "i32". Callers on LLVM 15 expect a
/// pair.
#if LLVM_VERSION_MAJOR == 15
using SpecConstInfoTy = std::pair<uint32_t, uint32_t>;
#else
struct SpecConstInfoTy {
  uint32_t ID;
  uint32_t Size;
  std::string Type;
};
#endif

/// Appends the module's specialization constants. Like readSpirv, it refuses a module that the options rule out.
inline bool getSpecConstInfo(std::istream &In, const SPIRV::TranslatorOpts &Opts,
                             std::vector<SpecConstInfoTy> &Constants) {
  const std::string Input = SPIRV::spivot_detail::readAll(In);
  const SPIRV::spivot_detail::Info About(Input);
  if (About.result().status() != SPIVOT_OK || !SPIRV::spivot_detail::objection(Opts, Input, About).empty())
    return false;
  for (const auto &Constant : About.specConstants())
#if LLVM_VERSION_MAJOR == 15
    Constants.emplace_back(Constant.ID, Constant.Bytes);
#else
    Constants.push_back({Constant.ID, Constant.Bytes, Constant.Type});
#endif
  return true;
}

inline bool getSpecConstInfo(std::istream &In, std::vector<SpecConstInfoTy> &Constants) {
  return getSpecConstInfo(In, SPIRV::spivot_detail::withAllExtensions(), Constants);
}

// writeSpirv is weak and not inline, because Mesa takes its address from Rust, and bindgen skips inline functions.

/// Translates a module, which stays unchanged. After a failure nothing has been written.
[[gnu::weak]] bool writeSpirv(Module *Input, const SPIRV::TranslatorOpts &Opts, std::ostream &Out,
                              std::string &Message) {
  if (Error Failure = Input->materializeAll()) {
    Message = "error: " + toString(std::move(Failure)) + "\n";
    return false;
  }
  SmallString<0> Bitcode;
  raw_svector_ostream Stream(Bitcode);
  WriteBitcodeToFile(*Input, Stream);
  const auto Written = SPIRV::spivot_detail::call(spivot_write, Bitcode, SPIRV::SpivotFlags::forWriting(Opts));
  if (!Written.succeeded(Message))
    return false;
  if (!Out.write(Written.output().data(), static_cast<std::streamsize>(Written.output().size()))) {
    Message = "error: cannot write the module to the stream\n";
    return false;
  }
  return true;
}

/// Gives a new module that the caller owns, or null after a failure. The context must have opaque pointers.
inline bool readSpirv(LLVMContext &Context, const SPIRV::TranslatorOpts &Opts, std::istream &In, Module *&Output,
                      std::string &Message) {
  namespace detail = SPIRV::spivot_detail;
  Output = nullptr;
  const std::string Input = detail::readAll(In);
  const detail::Info About(Input);
  if (!About.result().succeeded(Message))
    return false;
  std::string Objection = detail::objection(Opts, Input, About);
  if (!Objection.empty()) {
    Message = std::move(Objection);
    return false;
  }
  const bool IsForAMD = (detail::wordAt(Input, 2) & 0xFFFF) == detail::AMDGeneratorVersion;
  const detail::Result Read = detail::call(spivot_read, Input, SPIRV::SpivotFlags::forReading(Opts, About, IsForAMD));
  if (!Read.succeeded(Message))
    return false;
  Expected<std::unique_ptr<Module>> Parsed = parseBitcodeFile(MemoryBufferRef(Read.output(), ""), Context);
  if (!Parsed) {
    Message = "error: LLVM cannot load the translated module: " + toString(Parsed.takeError()) + "\n";
    return false;
  }
  Output = Parsed->release();
  return true;
}

/// These two allow every extension.
[[gnu::weak]] bool writeSpirv(Module *Input, std::ostream &Out, std::string &Message) {
  return writeSpirv(Input, SPIRV::spivot_detail::withAllExtensions(), Out, Message);
}

inline bool readSpirv(LLVMContext &Context, std::istream &In, Module *&Output, std::string &Message) {
  return readSpirv(Context, SPIRV::spivot_detail::withAllExtensions(), In, Output, Message);
}

} // namespace SPIVOT_NAMESPACE
} // namespace llvm

#endif
