; `Fast` cannot be a default.
; WRITE: --ext=+SPV_KHR_float_controls2
; ERROR: FPFastMathDefault has impossible flags
target triple = "spir64-unknown-unknown"

define spir_kernel void @test() {
  ret void
}

!spirv.ExecutionMode = !{!0}
!0 = !{ptr @test, i32 6028, float poison, i32 16}
