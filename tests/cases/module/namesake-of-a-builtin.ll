; A driver calls its own `_Z4fabsf` for the instruction, and must not find the module's function under that name.
; SPV: OpName {{.*}} "internal._Z4fabsf{{.*}}"
; IN: -2.0
; OUT: 2.0 7.0
; RUNTIME: intel pocl
target triple = "spir64-unknown-unknown"

define internal spir_func float @_Z4fabsf(float %x) noinline {
  ret float 7.0
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %x = load float, ptr addrspace(1) %in
  %real = call float @llvm.fabs(float %x)
  %own = call spir_func float @_Z4fabsf(float %x)
  store float %real, ptr addrspace(1) %out
  %next = getelementptr float, ptr addrspace(1) %out, i64 1
  store float %own, ptr addrspace(1) %next
  ret void
}
