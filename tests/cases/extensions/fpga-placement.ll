; ON-WRITE: --ext=+all
; ON-SPV-DAG: OpExtension "SPV_INTEL_fpga_latency_control"
; ON-SPV-DAG: OpExtension "SPV_INTEL_global_variable_fpga_decorations"
; ON-SPV-DAG: OpDecorate %counter ImplementInRegisterMap{{[A-Z]*}} 1
; ON-SPV-DAG: LatencyControlLabel{{[A-Z]*}} 4
; ON-IR: @counter = {{.*}} !spirv.Decorations
; OFF-SPV-NOT: {{INTEL|ALTERA}}
target triple = "spir64-unknown-unknown"

@counter = addrspace(1) global i32 0, !spirv.Decorations !{!{i32 6191, i32 1}}

define spir_kernel void @test(ptr addrspace(1) %out) {
  %slot = getelementptr i32, ptr addrspace(1) %out, i64 1, !spirv.Decorations !{!{i32 6172, i32 4}}
  store i32 7, ptr addrspace(1) %slot
  ret void
}
