; Each is an instruction with its extension, and computes the same without.
; IN: 1.00390625 1.01171875 2.0 3.0
; ON-WRITE: --ext=+all
; ON-SPV-DAG: OpExtension "SPV_INTEL_bfloat16_conversion"
; ON-SPV-DAG: OpExtension "SPV_INTEL_tensor_float32_conversion"
; ON-SPV-DAG: OpExtension "SPV_KHR_fma"
; ON-SPV-DAG: OpExtension "SPV_EXT_arithmetic_fence"
; ON-SPV-DAG: OpExtension "SPV_KHR_subgroup_rotate"
; ON-SPV-DAG: OpExtension "SPV_KHR_uniform_group_instructions"
; ON-SPV-DAG: OpExtension "SPV_INTEL_split_barrier"
; ON-SPV: OpConvertFToBF16INTEL
; ON-SPV: OpRoundFToTF32INTEL
; ON-SPV: OpFmaKHR
; ON-SPV: OpArithmeticFenceEXT
; ON-SPV: OpControlBarrierArrive
; ON-SPV: OpControlBarrierWait
; ON-SPV: OpGroupNonUniformRotateKHR
; ON-SPV: OpGroupIMulKHR
; BARRIER-WRITE: --ext=+SPV_EXT_split_barrier
; BARRIER-SPV: OpExtension "SPV_EXT_split_barrier"
; BARRIER-SPV: OpControlBarrierArrive
; OFF-SPV-NOT: OpExtension
; OFF-OUT: 1.0 1.015625 1.00390625 8.0 7 7
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %numbers = load <4 x float>, ptr addrspace(1) %in
  %ties = shufflevector <4 x float> %numbers, <4 x float> poison, <2 x i32> <i32 0, i32 1>
  %short = call spir_func <2 x i16> @__spirv_ConvertFToBF16INTEL(<2 x float> %ties)
  %rounded = call spir_func <2 x float> @__spirv_ConvertBF16ToFINTEL(<2 x i16> %short)
  store <2 x float> %rounded, ptr addrspace(1) %out

  %first = extractelement <4 x float> %numbers, i32 0
  %tensor = call spir_func float @__spirv_RoundFToTF32INTEL(float %first)
  %out2 = getelementptr float, ptr addrspace(1) %out, i64 2
  store float %tensor, ptr addrspace(1) %out2

  %two = extractelement <4 x float> %numbers, i32 2
  %three = extractelement <4 x float> %numbers, i32 3
  %fused = call float @llvm.fma.f32(float %two, float %three, float %two)
  %fenced = call float @llvm.arithmetic.fence.f32(float %fused)
  %out3 = getelementptr float, ptr addrspace(1) %out, i64 3
  store float %fenced, ptr addrspace(1) %out3

  call spir_func void @__spirv_ControlBarrierArriveINTEL(i32 2, i32 2, i32 260)
  call spir_func void @__spirv_ControlBarrierWaitINTEL(i32 2, i32 2, i32 258)
  %rotated = call spir_func i32 @__spirv_GroupNonUniformRotateKHR(i32 3, i32 7, i32 0)
  %out4 = getelementptr i32, ptr addrspace(1) %out, i64 4
  store i32 %rotated, ptr addrspace(1) %out4
  %product = call spir_func i32 @__spirv_GroupIMulKHR(i32 3, i32 0, i32 7)
  %out5 = getelementptr i32, ptr addrspace(1) %out, i64 5
  store i32 %product, ptr addrspace(1) %out5
  ret void
}

declare spir_func <2 x i16> @__spirv_ConvertFToBF16INTEL(<2 x float>)
declare spir_func <2 x float> @__spirv_ConvertBF16ToFINTEL(<2 x i16>)
declare spir_func float @__spirv_RoundFToTF32INTEL(float)
declare spir_func void @__spirv_ControlBarrierArriveINTEL(i32, i32, i32)
declare spir_func void @__spirv_ControlBarrierWaitINTEL(i32, i32, i32)
declare spir_func i32 @__spirv_GroupNonUniformRotateKHR(i32, i32, i32)
declare spir_func i32 @__spirv_GroupIMulKHR(i32, i32, i32)
