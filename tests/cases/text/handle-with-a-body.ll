; RELEASE: 14
; WRITE: --ext=+SPV_KHR_cooperative_matrix
; SPV: OpTypeCooperativeMatrixKHR
target triple = "spir64-unknown-unknown"

%spirv.CooperativeMatrixKHR._half_3_16_16_0 = type { [16 x [16 x half]]* }

declare spir_func %spirv.CooperativeMatrixKHR._half_3_16_16_0 addrspace(4)* @_Z26__spirv_CompositeConstructDh(half)

define spir_kernel void @fill(half %x) {
  call spir_func %spirv.CooperativeMatrixKHR._half_3_16_16_0 addrspace(4)* @_Z26__spirv_CompositeConstructDh(half %x)
  ret void
}
