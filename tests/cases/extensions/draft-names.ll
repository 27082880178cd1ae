; DPC++ enables only the drafts of these extensions, and its drivers know no other names.
; FENCE-WRITE: --ext=+SPV_INTEL_arithmetic_fence
; FENCE-VALIDATOR: SPV_EXT_arithmetic_fence
; FENCE-SPV: OpExtension "SPV_INTEL_arithmetic_fence"
; FENCE-SPV: OpArithmeticFenceEXT
; TF32-WRITE: --ext=+SPV_INTEL_tensor_float32_rounding
; TF32-VALIDATOR: SPV_INTEL_tensor_float32_conversion
; TF32-SPV: OpExtension "SPV_INTEL_tensor_float32_rounding"
; FUSE-WRITE: --ext=+SPV_INTEL_loop_fuse
; FUSE-DRAFT: expected no more operands
; FUSE-SPV: OpExtension "SPV_INTEL_loop_fuse"
; FUSE-SPV: FuseLoopsInFunctionALTERA 3 1
; FUSE-IR: !loop_fuse
; ALL-WRITE: --ext=+all
; ALL-SPV: OpExtension "SPV_EXT_arithmetic_fence"
; ALL-SPV-NOT: FuseLoops
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, float %x) !loop_fuse !{i32 3, i32 1} {
  %fenced = call float @llvm.arithmetic.fence.f32(float %x)
  %rounded = call spir_func float @__spirv_RoundFToTF32INTEL(float %fenced)
  store float %rounded, ptr addrspace(1) %out
  ret void
}

declare spir_func float @__spirv_RoundFToTF32INTEL(float)
