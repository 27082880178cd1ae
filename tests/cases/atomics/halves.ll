; ON-WRITE: --ext=+all
; ON-SPV-DAG: OpExtension "SPV_EXT_shader_atomic_float16_add"
; ON-SPV-DAG: OpExtension "SPV_EXT_shader_atomic_float_min_max"
; ON-SPV-DAG: OpExtension "SPV_NV_shader_atomic_fp16_vector"
; ON-SPV: OpAtomicFAddEXT %half
; ON-SPV: OpAtomicFMaxEXT %half
; ON-SPV: OpAtomicFAddEXT %v2half
; ON-SPV: OpAtomicFMinEXT %v4half
; OFF-SPV-NOT: OpExtension
; OFF-OUT: 0x40003c00 0x40003c00 0xbc00bc00 0
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out) {
  store <4 x i32> zeroinitializer, ptr addrspace(1) %out
  %second = getelementptr half, ptr addrspace(1) %out, i64 1
  %pair = getelementptr half, ptr addrspace(1) %out, i64 2
  %four = getelementptr half, ptr addrspace(1) %out, i64 4
  atomicrmw fadd ptr addrspace(1) %out, half 1.0 monotonic
  atomicrmw fmax ptr addrspace(1) %second, half 2.0 monotonic
  atomicrmw fadd ptr addrspace(1) %pair, <2 x half> <half 1.0, half 2.0> monotonic
  atomicrmw fmin ptr addrspace(1) %four, <4 x half> <half -1.0, half -1.0, half 1.0, half 1.0> monotonic
  ret void
}
