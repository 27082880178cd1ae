; WRITE: --ext=+SPV_KHR_float_controls2,+SPV_INTEL_maximum_registers
; SPV-DAG: OpExtension "SPV_INTEL_maximum_registers"
; SPV-DAG: OpExtension "SPV_KHR_float_controls2"
; SPV-DAG: OpExecutionModeId %test FPFastMathDefault %float %uint_3
; SPV-DAG: OpExecutionModeId %test MaximumRegistersIdINTEL %uint_128
; SPV-DAG: OpExecutionMode %automatic NamedMaximumRegistersINTEL AutoINTEL
; IR: !{ptr @test, i32 6028, float poison, i32 3}
target triple = "spir64-unknown-unknown"

define spir_kernel void @test() !RegisterAllocMode !{!{i32 128}} {
  ret void
}

define spir_kernel void @automatic() !RegisterAllocMode !{!"AutoINTEL"} {
  ret void
}

!spirv.ExecutionMode = !{!0}
!0 = !{ptr @test, i32 6028, float poison, i32 3}
