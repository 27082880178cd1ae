; OpenCL promises `sin` within 4 ulp, so a tighter bound cannot be dropped.
; ERROR: `sin` within 1.0 ulp, which is more than OpenCL promises, needs the extension SPV_INTEL_fp_max_error
target triple = "spir64-unknown-unknown"

declare float @llvm.fpbuiltin.sin.f32(float)

define spir_func float @exact(float %x) {
  %sine = call float @llvm.fpbuiltin.sin.f32(float %x) "fpbuiltin-max-error"="1.0"
  ret float %sine
}
