; ON-WRITE: --ext=+SPV_INTEL_fp_max_error
; ON-SPV: OpExtension "SPV_INTEL_fp_max_error"
; ON-SPV: FPMaxErrorDecorationINTEL 2.5
; ON-SPV: FPMaxErrorDecorationINTEL 4
; ON-IR: fdiv {{.*}} !fpmath
; ON-IR: "fpbuiltin-max-error"="4"
; OFF-WARNING: a stated accuracy is dropped
; OFF-IN: 32.0
; OFF-OUT: 4.0
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %number = load float, ptr addrspace(1) %in
  %half = fdiv float %number, 2.0, !fpmath !{float 2.5}
  %root = call float @llvm.fpbuiltin.sqrt.f32(float %half) "fpbuiltin-max-error"="4.0"
  store float %root, ptr addrspace(1) %out
  ret void
}

declare float @llvm.fpbuiltin.sqrt.f32(float)
