; ON-WRITE: --ext=+all,-SPV_KHR_untyped_pointers
; ON-SPV-DAG: OpExtension "SPV_INTEL_fpga_buffer_location"
; ON-SPV-DAG: OpExtension "SPV_INTEL_fpga_cluster_attributes"
; ON-SPV-DAG: OpExtension "SPV_INTEL_fpga_invocation_pipelining_attributes"
; ON-SPV-DAG: OpExtension "SPV_INTEL_kernel_attributes"
; ON-SPV-DAG: OpExtension "SPV_INTEL_runtime_aligned"
; ON-SPV-DAG: OpExtension "SPV_INTEL_fpga_dsp_control"
; ON-SPV-DAG: OpExecutionMode %test MaxWorkgroupSizeINTEL 8 4 1
; ON-SPV-DAG: OpExecutionMode %test NoGlobalOffsetINTEL
; ON-SPV-DAG: OpExecutionMode %test RegisterMapInterfaceINTEL 1
; ON-SPV-DAG: OpDecorate %test MathOpDSPMode{{[A-Z]*}} 2 0
; ON-SPV-DAG: OpDecorate %test InitiationInterval{{[A-Z]*}} 3
; ON-SPV-DAG: OpDecorate %test StallEnable
; ON-SPV-DAG: OpDecorate %out BufferLocation{{[A-Z]*}} 5
; ON-SPV-DAG: OpDecorate %out FuncParamAttr RuntimeAligned
; ON-IR: define spir_kernel void @test
; ON-IR-DAG: !max_work_group_size
; ON-IR-DAG: !kernel_arg_buffer_location
; ON-IR-DAG: !initiation_interval
; ON-IR-DAG: !{!"csr", !"wait_for_done_write"}
; OFF-SPV-NOT: {{INTEL|ALTERA}}
; OFF-OUT: 7
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out) !max_work_group_size !{i32 8, i32 4} !no_global_work_offset !{}
    !ip_interface !{!"csr", !"wait_for_done_write"} !prefer_dsp !{i32 2} !initiation_interval !{i32 3}
    !stall_enable !{i32 1} !kernel_arg_buffer_location !{i32 5} !kernel_arg_runtime_aligned !{i1 true} {
  store i32 7, ptr addrspace(1) %out
  ret void
}
