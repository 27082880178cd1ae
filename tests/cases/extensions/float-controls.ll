; A rounding mode changes results, so it is never dropped.
; CORE-SPV: Version: 1.4
; CORE-SPV-DAG: OpExecutionMode %test RoundingModeRTZ 32
; CORE-SPV-DAG: OpExecutionMode %test DenormPreserve 32
; CORE-SPV-DAG: OpExecutionMode %test DenormPreserve 64
; CORE-IR: !{ptr @test, i32 4463, i32 32}
; EXTENSION-WRITE: --max-version 1.1 --ext=+SPV_KHR_float_controls
; EXTENSION-SPV: OpExtension "SPV_KHR_float_controls"
; OLD-WRITE: --max-version 1.1
; OLD-ERROR: RoundingModeRTZ needs the extension SPV_KHR_float_controls
target triple = "spir64-unknown-unknown"

define spir_kernel void @test() {
  ret void
}

!spirv.ExecutionMode = !{!0, !1, !2, !2, !3}
!0 = !{ptr @test, i32 4463, i32 32}
!1 = !{ptr @test, i32 4459, i32 32}
!2 = !{ptr @test, i32 4459, i32 64}
!3 = !{null, i32 4459, i32 16}
