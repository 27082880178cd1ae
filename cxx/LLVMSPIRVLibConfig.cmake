# Defines the target LLVMSPIRVLib. The caller adds its own LLVM's headers and libraries.
include("${CMAKE_CURRENT_LIST_DIR}/../spivot/spivotConfig.cmake")

if(NOT TARGET LLVMSPIRVLib)
  add_library(LLVMSPIRVLib INTERFACE IMPORTED)
  set_target_properties(LLVMSPIRVLib PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${spivot_PREFIX}/include/LLVMSPIRVLib"
    INTERFACE_LINK_LIBRARIES spivot::spivot)
  add_library(LLVMSPIRVLib::LLVMSPIRVLib INTERFACE IMPORTED)
  set_target_properties(LLVMSPIRVLib::LLVMSPIRVLib PROPERTIES INTERFACE_LINK_LIBRARIES LLVMSPIRVLib)
endif()
