; ERROR: the execution mode 7001 is unknown
target triple = "spir64-unknown-unknown"

define spir_kernel void @test() {
  ret void
}

!spirv.ExecutionMode = !{!0}
!0 = !{ptr @test, i32 7001}
