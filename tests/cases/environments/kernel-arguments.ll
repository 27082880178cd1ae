; A host can pass only buffers, so a kernel's generic and private pointers are global ones.
; OLD-WRITE: --env=opencl1.2
; OLD-SPV-NOT: Generic
; NEW-WRITE: --env=opencl2.0
; SPV: %out = OpFunctionParameter %_ptr_CrossWorkgroup_uint
; SPV: %in = OpFunctionParameter %_ptr_CrossWorkgroup_uint
; IN: 5
; OUT: 5
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(4) %out, ptr %in) {
  %value = load i32, ptr %in
  store i32 %value, ptr addrspace(4) %out
  ret void
}
