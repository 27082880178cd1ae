; SPIR-V lets nothing call an entry point, so the called kernel gets one of its own.
; SPV-DAG: OpEntryPoint Kernel {{%.*}} "inner"
; SPV-DAG: OpEntryPoint Kernel {{%.*}} "test"
; OUT: 11
target triple = "spir64-unknown-unknown"

define spir_kernel void @inner(ptr addrspace(1) %out) {
  store i32 11, ptr addrspace(1) %out
  ret void
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  call spir_kernel void @inner(ptr addrspace(1) %out)
  ret void
}
