// Parsing, verifying and writing whole modules, with every failure returned as text.

#include "llvm/AsmParser/Parser.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

namespace {

// Mirrors `Sink` in llvm/module.rs.
struct Sink {
  void *bytes;
  void (*append)(void *bytes, const char *data, size_t length);
};

class SinkStream final : public raw_ostream {
public:
  explicit SinkStream(Sink sink) : sink(sink) {}
  ~SinkStream() override { flush(); }

private:
  void write_impl(const char *data, size_t length) override {
    sink.append(sink.bytes, data, length);
    position += length;
  }
  uint64_t current_pos() const override { return position; }

  Sink sink;
  uint64_t position = 0;
};

// LLVM's default handler prints, and exits on an error.
struct SilentHandler final : DiagnosticHandler {
  bool handleDiagnostics(const DiagnosticInfo &) override { return true; }
};

// The upgrade runs the verifier inside the parser, and aborts on an invalid module.
void disableDebugInfoUpgrade() {
  [[maybe_unused]] static const bool failed = [] {
    const char *name = "disable-auto-upgrade-debug-info";
    return cl::getRegisteredOptions()[name]->addOccurrence(0, name, "true");
  }();
}

// Before LLVM 21, one kernel called another with the kernels' convention, which the verifier now refuses.
LLVMModuleRef withCallableKernels(std::unique_ptr<Module> module) {
  for (Function &function : *module)
    if (function.getCallingConv() == CallingConv::SPIR_KERNEL)
      for (User *user : function.users())
        if (auto *call = dyn_cast<CallBase>(user); call && call->getCallingConv() == CallingConv::SPIR_KERNEL)
          call->setCallingConv(CallingConv::SPIR_FUNC);
  return wrap(module.release());
}

} // namespace

extern "C" {

void spivot_silence_context(LLVMContextRef context) {
  unwrap(context)->setDiagnosticHandler(std::make_unique<SilentHandler>());
}

LLVMModuleRef spivot_parse_bitcode(LLVMContextRef context, const char *data, size_t length, Sink error) {
  disableDebugInfoUpgrade();
  auto module = parseBitcodeFile(MemoryBufferRef(StringRef(data, length), ""), *unwrap(context));
  if (module)
    return withCallableKernels(std::move(*module));
  SinkStream(error) << toString(module.takeError());
  return nullptr;
}

// Leaves the bodies of functions in `data`, which must outlive the module.
LLVMModuleRef spivot_open_bitcode(LLVMContextRef context, const char *data, size_t length) {
  disableDebugInfoUpgrade();
  auto module = expectedToOptional(getLazyBitcodeModule(MemoryBufferRef(StringRef(data, length), ""), *unwrap(context)));
  return module && !errorToBool((*module)->materializeMetadata()) ? wrap(module->release()) : nullptr;
}

bool spivot_load_valid_body(Function *function) {
  return !errorToBool(function->materialize()) && !verifyFunction(*function);
}

void spivot_free_body(Function *function) { function->deleteBody(); }

// `data[length]` must be NUL.
LLVMModuleRef spivot_parse_text(LLVMContextRef context, const char *data, size_t length, Sink error, int *line,
                                int *column) {
  disableDebugInfoUpgrade();
  SMDiagnostic diagnostic;
  if (auto module = parseAssembly(MemoryBufferRef(StringRef(data, length), ""), diagnostic, *unwrap(context)))
    return withCallableKernels(std::move(module));
  SinkStream(error) << diagnostic.getMessage();
  *line = diagnostic.getLineNo();
  *column = diagnostic.getColumnNo() + 1;
  return nullptr;
}

bool spivot_verify(LLVMModuleRef module, Sink report, bool *brokenDebugInfo) {
  SinkStream stream(report);
  return !verifyModule(*unwrap(module), &stream, brokenDebugInfo);
}

// The first definition that is invalid by itself, if any.
LLVMValueRef spivot_first_invalid_function(LLVMModuleRef module) {
  for (Function &function : *unwrap(module))
    if (!function.isDeclaration() && verifyFunction(function))
      return wrap(&function);
  return nullptr;
}

void spivot_write_bitcode(LLVMModuleRef module, Sink output) {
  SinkStream stream(output);
  WriteBitcodeToFile(*unwrap(module), stream);
}

void spivot_write_text(LLVMModuleRef module, Sink output) {
  SinkStream stream(output);
  unwrap(module)->print(stream, nullptr);
}
}
