// Calls the C++ layer as drivers call Khronos's translator, and saves what it writes.
// Usage: caller SPECIALIZED.spv OUTPUT.spv      the first is specialized.spvasm, assembled
#undef NDEBUG
#include <LLVMSPIRVLib/LLVMSPIRVLib.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>

#include <cassert>
#include <fstream>
#include <sstream>

namespace {

using SPIRV::ExtensionID;
using SPIRV::TranslatorOpts;
using SPIRV::VersionNumber;

const char *const Kernel = R"(
  target triple = "spir64-unknown-unknown"
  define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
    %slot = alloca i32
    %word = load i32, ptr addrspace(1) %in
    store volatile i32 %word, ptr %slot
    %again = load volatile i32, ptr %slot
    %reversed = call i32 @llvm.bitreverse.i32(i32 %again)
    store i32 %reversed, ptr addrspace(1) %out
    ret void
  }
  declare i32 @llvm.bitreverse.i32(i32))";

const char *const Counter = R"(
  target triple = "spir64-unknown-unknown"
  define i64 @probe() {
    %cycles = call i64 @llvm.readcyclecounter()
    ret i64 %cycles
  }
  declare i64 @llvm.readcyclecounter())";

bool has(const std::string &Text, const char *Part) { return Text.find(Part) != std::string::npos; }

std::string print(const llvm::Module &Module) {
  std::string Text;
  llvm::raw_string_ostream(Text) << Module;
  return Text;
}

/// The module, or else the message.
std::string write(const char *Ir, const TranslatorOpts &Opts) {
  llvm::LLVMContext Context;
  llvm::SMDiagnostic Diagnostic;
  const auto Module = llvm::parseAssemblyString(Ir, Diagnostic, Context);
  const std::string Before = print(*Module);
  std::ostringstream Out;
  std::string Message;
  const bool Succeeded = writeSpirv(Module.get(), Opts, Out, Message);
  assert(Succeeded == Message.empty() && Succeeded != Out.str().empty() && print(*Module) == Before);
  return Out.str() + Message;
}

/// The IR as text, or else the message.
std::string read(const std::string &Spirv, const TranslatorOpts &Opts) {
  llvm::LLVMContext Context;
  std::istringstream In(Spirv);
  llvm::Module *Raw = nullptr;
  std::string Message;
  const bool Succeeded = readSpirv(Context, Opts, In, Raw, Message);
  const std::unique_ptr<llvm::Module> Module(Raw);
  assert(Succeeded == Message.empty() && Succeeded == (Module != nullptr));
  assert(!Succeeded || !llvm::verifyModule(*Module, &llvm::errs()));
  return Succeeded ? print(*Module) : Message;
}

SPIRV::SPIRVModuleReport report(const std::string &Spirv) {
  std::istringstream In(Spirv);
  const auto Report = SPIRV::getSpirvReport(In);
  assert(Report);
  return *Report;
}

TranslatorOpts allowing(const std::string &Wanted) {
  TranslatorOpts::ExtensionsStatusMap Map;
#define EXT(X)                                                                                                         \
  if (Wanted == #X)                                                                                                    \
    Map.insert(std::make_pair(ExtensionID::X, true));
#include <LLVMSPIRVLib/LLVMSPIRVExtensions.inc>
#undef EXT
  return {VersionNumber::MaximumVersion, Map};
}

void extensionsBindBothDirections() {
  const TranslatorOpts Bits = allowing("SPV_KHR_bit_instructions");
  const std::string Extended = write(Kernel, Bits);
  assert(report(Extended).Extensions == std::vector<std::string>{"SPV_KHR_bit_instructions"});
  assert(report(write(Kernel, {})).Extensions.empty());
  assert(has(read(Extended, Bits), "bitreverse"));
  assert(has(read(Extended, {}), "SPV_KHR_bit_instructions, which the options do not allow"));

  TranslatorOpts All;
  All.enableAllExtensions();
  assert(write(Kernel, All) == Extended);
  All.setAllowedToUseExtension(ExtensionID::SPV_KHR_bit_instructions, false);
  assert(report(write(Kernel, All)).Extensions.empty());
}

void failuresAreMessages() {
  TranslatorOpts Opts;
  assert(has(write(Counter, Opts), "unknown intrinsic `llvm.readcyclecounter`"));
  Opts.setSPIRVAllowUnknownIntrinsics({"llvm.read"});
  const std::string Module = write(Counter, Opts);
  assert(SPIRV::isSpirvBinary(Module) && !SPIRV::isSpirvBinary(Kernel) && !SPIRV::isSpirvBinary(""));
  assert(has(read(Kernel, Opts), "not a SPIR-V module"));
  assert(has(read(Module.substr(0, Module.size() - 4), Opts), "error: "));
  assert(has(write(Kernel, static_cast<VersionNumber>(0)), "error: "));

  std::istringstream Text(Kernel);
  std::istringstream Empty;
  std::vector<llvm::SpecConstInfoTy> Constants;
  int Status = 0;
  assert(!SPIRV::getSpirvReport(Text, Status) && has(SPIRV::getErrorMessage(Status), "not a valid SPIR-V"));
  assert(!llvm::getSpecConstInfo(Empty, Constants) && Constants.empty());
}

void reportsHaveNumbersAndNames(const std::string &Spirv) {
  std::string Swapped = Spirv;
  for (auto Word = Swapped.begin(); Word != Swapped.end(); Word += 4)
    std::reverse(Word, Word + 4);
  for (const std::string &Module : {Spirv, Swapped}) {
    const SPIRV::SPIRVModuleReport Report = report(Module);
    assert(Report.Version == VersionNumber::SPIRV_1_1 && Report.AddrModel == 2 && Report.MemoryModel == 2);
    assert((Report.Capabilities == std::vector<uint32_t>{4, 6, 13, 39}));
    const SPIRV::SPIRVModuleTextReport Text = SPIRV::formatSpirvReport(Report);
    assert(Text.Version == "1.1" && Text.AddrModel == "Physical64" && Text.MemoryModel == "OpenCL");
    assert((Text.Capabilities == std::vector<std::string>{"Addresses", "Kernel", "ImageBasic", "Int8"}));
  }
  assert(has(read(Spirv, VersionNumber::SPIRV_1_0), "is SPIR-V 1.1, and the options allow at most 1.0"));
}

void constantsAreListedAndSet(const std::string &Spirv) {
  std::istringstream In(Spirv);
  std::vector<llvm::SpecConstInfoTy> Constants;
  assert(llvm::getSpecConstInfo(In, Constants) && Constants.size() == 1);
#if LLVM_VERSION_MAJOR == 15
  assert(Constants[0].first == 7 && Constants[0].second == 1);
#else
  assert(Constants[0].ID == 7 && Constants[0].Size == 1 && Constants[0].Type == "i8");
#endif
  TranslatorOpts Opts, TooOld(VersionNumber::SPIRV_1_0);
  TooOld.setErrorHandlingKind(SPIRV::SPIRVDbgErrorHandlingKinds::Abort);
  std::istringstream Again(Spirv), Refused(Spirv);
  assert(llvm::getSpecConstInfo(Again, Opts, Constants) && !llvm::getSpecConstInfo(Refused, TooOld, Constants));
  assert(Constants.size() == 2 && has(read(Spirv, Opts), "store i8 5,"));
  Opts.setSpecConst(7, 0xABCD2A);
  Opts.setSpecConst(8, 1);
  assert(has(read(Spirv, Opts), "store i8 42,"));
}

void builtinsFollowTheOptions(const std::string &Spirv) {
  TranslatorOpts Opts;
  const std::string OpenCl = read(Spirv, Opts);
  assert(has(OpenCl, "get_work_dim") && !has(OpenCl, "target(") && !has(OpenCl, "kernel_arg_name"));
  Opts.setDesiredBIsRepresentation(SPIRV::BIsRepresentation::SPIRVFriendlyIR);
  Opts.enableGenArgNameMD();
  const std::string Friendly = read(Spirv, Opts);
  assert(has(Friendly, "__spirv_BuiltInWorkDim") && has(Friendly, "kernel_arg_name"));
  assert(has(Friendly, "target(\"spirv.Image\"") == (LLVM_VERSION_MAJOR >= 17));
}

void addressSpacesFollowTheOptions() {
  const std::string Spirv = write(Kernel, {});
  TranslatorOpts Mapped;
  Mapped.setAddrSpaceMap({0, 7, 2, 3, 4, 5, 6, 7, 8, 9});
  Mapped.setFunctionProgramAddrSpace(11);
  const std::string Moved = read(Spirv, Mapped);
  assert(has(Moved, "@test(ptr addrspace(7)") && has(Moved, "addrspace(11)"));
  TranslatorOpts Amd;
  Amd.setSPIRVTargetTriple("amdgcn-amd-amdhsa");
  assert(has(read(Spirv, Amd), "define amdgpu_kernel void @test("));
}

void amdsFlavourComesBackForTheGpu() {
  const std::string Spirv = write(R"(target triple = "spirv64-amd-amdhsa"
    define spir_kernel void @count(ptr addrspace(1) %Counter) {
      atomicrmw add ptr addrspace(1) %Counter, i32 1 monotonic
      ret void
    })",
                                  {});
  TranslatorOpts Opts;
  Opts.setDesiredBIsRepresentation(SPIRV::BIsRepresentation::OpenCL20);
  Opts.setAMDGCNSPIRVOffloadArch("gfx90a:xnack+");
  const std::string Ir = read(Spirv, Opts);
  assert(has(Ir, "define amdgpu_kernel void @count(") && has(Ir, "atomicrmw") && has(Ir, "\"target-cpu\"=\"gfx90a\""));
}

} // namespace

int main(int Count, char **Arguments) {
  assert(Count == 3);
  std::ostringstream Specialized;
  Specialized << std::ifstream(Arguments[1]).rdbuf();
  extensionsBindBothDirections();
  failuresAreMessages();
  reportsHaveNumbersAndNames(Specialized.str());
  constantsAreListedAndSet(Specialized.str());
  builtinsFollowTheOptions(Specialized.str());
  addressSpacesFollowTheOptions();
  amdsFlavourComesBackForTheGpu();

  // The module that the test runs has been through this release of LLVM in both directions.
  llvm::LLVMContext Context;
  std::istringstream In(write(Kernel, VersionNumber::SPIRV_1_2));
  llvm::Module *Raw = nullptr;
  std::string Message;
  assert(llvm::readSpirv(Context, In, Raw, Message));
  const std::unique_ptr<llvm::Module> Module(Raw);
  std::ofstream Out(Arguments[2]);
  assert(llvm::writeSpirv(Module.get(), Out, Message));
}
