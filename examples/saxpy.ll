; y[i] = a * x[i] + y[i], one element a work-item.
target triple = "spir64-unknown-unknown"

define spir_kernel void @saxpy(ptr addrspace(1) %y, ptr addrspace(1) %x, float %a) {
  %i = call spir_func i64 @_Z13get_global_idj(i32 0)
  %x.at = getelementptr inbounds float, ptr addrspace(1) %x, i64 %i
  %y.at = getelementptr inbounds float, ptr addrspace(1) %y, i64 %i
  %x.i = load float, ptr addrspace(1) %x.at
  %y.i = load float, ptr addrspace(1) %y.at
  %sum = call float @llvm.fmuladd.f32(float %a, float %x.i, float %y.i)
  store float %sum, ptr addrspace(1) %y.at
  ret void
}

declare spir_func i64 @_Z13get_global_idj(i32)
