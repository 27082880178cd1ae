// Khronos's translator for LLVM 23, from memory to memory.
//
// The package has only its library, and no headers. LLVM's C interface is the same in every release, so that of LLVM 22
// serves, and the translator's two functions are declared here.

#ifndef SPIVOT_BENCHMARK_KHRONOS_H
#define SPIVOT_BENCHMARK_KHRONOS_H

#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Core.h>

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <sstream>
#include <string>

namespace llvm {
class LLVMContext;
class Module;
bool writeSpirv(Module *module, std::ostream &out, std::string &error);
bool readSpirv(LLVMContext &context, std::istream &in, Module *&module, std::string &error);
} // namespace llvm

inline void require(bool holds, const std::string &error) {
  if (!holds) {
    std::cerr << "error: " << error << '\n';
    std::exit(1);
  }
}

inline std::string content_of(const char *path) {
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  require(file.good(), std::string("cannot read ") + path);
  std::string content(file.tellg(), '\0');
  file.seekg(0).read(content.data(), content.size());
  return content;
}

// The module that it builds belongs to the context.
inline std::string khronos_translate(LLVMContextRef context, const std::string &input, bool is_spirv) {
  std::string error;
  if (is_spirv) {
    std::istringstream in(input);
    llvm::Module *module = nullptr;
    bool is_read = llvm::readSpirv(*reinterpret_cast<llvm::LLVMContext *>(context), in, module, error);
    require(is_read, error);
    LLVMMemoryBufferRef buffer = LLVMWriteBitcodeToMemoryBuffer(reinterpret_cast<LLVMModuleRef>(module));
    std::string bitcode(LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer));
    LLVMDisposeMemoryBuffer(buffer);
    return bitcode;
  }
  LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(input.data(), input.size(), "input", false);
  LLVMModuleRef module = nullptr;
  require(!LLVMParseBitcodeInContext2(context, buffer, &module), "the input is no bitcode");
  LLVMDisposeMemoryBuffer(buffer);
  std::ostringstream out;
  bool is_written = llvm::writeSpirv(reinterpret_cast<llvm::Module *>(module), out, error);
  require(is_written, error);
  return std::move(out).str();
}

#endif
