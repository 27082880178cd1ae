; Nothing may fold what the host initialises, or discard a `weak_odr` function. IR that names no language is OpenCL.
; WRITE: --ext=+SPV_KHR_linkonce_odr
; SPV: OpSource OpenCL_CPP
; SPV-NOT: Constant
; SPV-DAG: OpDecorate %scale LinkageAttributes "scale" Export
; SPV-DAG: OpDecorate %instantiated LinkageAttributes "instantiated" Export
; SPV-NOT: OpDecorate {{.*}} Constant
; IR: @scale = addrspace(1) {{(externally_initialized )?}}global i32 0
target triple = "spir64-unknown-unknown"

@scale = internal addrspace(1) externally_initialized constant i32 0

define weak_odr spir_func i32 @instantiated() {
  %value = load i32, ptr addrspace(1) @scale
  ret i32 %value
}
