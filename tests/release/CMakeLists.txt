# Builds caller.cpp through the CMake package. LLVM_FLAGS and LLVM_LIBRARIES come from llvm-config.
cmake_minimum_required(VERSION 3.16)
project(caller CXX)

find_package(LLVMSPIRVLib 22.1 REQUIRED)
separate_arguments(LLVM_FLAGS)
separate_arguments(LLVM_LIBRARIES)
add_executable(caller caller.cpp)
target_compile_options(caller PRIVATE ${LLVM_FLAGS})
target_link_libraries(caller LLVMSPIRVLib::LLVMSPIRVLib ${LLVM_LIBRARIES})
