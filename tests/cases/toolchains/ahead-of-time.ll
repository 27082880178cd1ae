; DPC++ names the kind of device in the triple when it compiles ahead of time.
; SPV: OpMemoryModel Physical64
; OUT: 7
target triple = "spir64_x86_64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out) {
  store i32 7, ptr addrspace(1) %out
  ret void
}
