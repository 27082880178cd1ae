; ON-WRITE: --ext=+SPV_INTEL_rounded_divide_sqrt
; ON-SPV: OpExtension "SPV_INTEL_rounded_divide_sqrt"
; ON-SPV: OpDecorate %[[QUOTIENT:.*]] FPRoundingMode RTZ
; ON-SPV: OpDecorate %[[ROOT:.*]] FPRoundingMode RTP
; ON-SPV: %[[QUOTIENT]] = OpFDiv
; ON-SPV: %[[ROOT]] = OpExtInst {{.*}} sqrt
; ON-IR: fdiv {{.*}} !spirv.Decorations
; ON-IR: sqrt{{.*}} !spirv.Decorations
; ON-IR: !{i32 39, i32 1}
; OFF-ERROR: needs the extension SPV_INTEL_rounded_divide_sqrt
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, float %x, float %y) strictfp {
  %quotient = call float @llvm.experimental.constrained.fdiv.f32(float %x, float %y, metadata !"round.towardzero", metadata !"fpexcept.ignore")
  %root = call float @llvm.experimental.constrained.sqrt.f32(float %quotient, metadata !"round.upward", metadata !"fpexcept.ignore")
  store float %root, ptr addrspace(1) %out
  ret void
}
