; Any decoration can be given by its number. One without operands may carry a flag, and a hint that is off is dropped.
; ON-WRITE: --ext=+SPV_INTEL_global_variable_host_access,+SPV_INTEL_fpga_argument_interfaces,+SPV_INTEL_cache_controls
; ON-SPV: OpExtension "SPV_INTEL_fpga_argument_interfaces"
; ON-SPV-DAG: OpDecorate %counter HostAccessINTEL ReadWriteINTEL "count"
; ON-SPV-DAG: OpDecorate %out Alignment 64
; ON-SPV-DAG: OpDecorate %out ConduitKernelArgument
; ON-SPV-DAG: OpDecorate %out MMHostInterfaceReadWriteMode{{[A-Z]*}} WriteOnly
; ON-SPV-DAG: CacheControlStoreINTEL 1 WriteBackINTEL
; ON-SPV-NOT: StableKernelArgument
; ON-IR: @counter = {{.*}} !spirv.Decorations
; ON-IR: define spir_kernel {{.*}} !spirv.ParameterDecorations
; ON-IR: !{i32 6188, i32 3, !"count"}
; HINTS-WRITE: --ext=+SPV_INTEL_global_variable_host_access
; HINTS-SPV: OpExtension "SPV_INTEL_global_variable_host_access"
; HINTS-SPV-NOT: {{Conduit|CacheControl}}
; OFF-ERROR: HostAccessINTEL needs the extension SPV_INTEL_global_variable_host_access
target triple = "spir64-unknown-unknown"

@counter = addrspace(1) global i32 0, !spirv.Decorations !{!{i32 6188, i32 3, !"count"}}

define spir_kernel void @test(ptr addrspace(1) align 4 %out) !spirv.ParameterDecorations !{!0} {
  %slot = getelementptr i32, ptr addrspace(1) %out, i64 1, !spirv.Decorations !{!{i32 6443, i32 1, i32 2}}
  store i32 7, ptr addrspace(1) %slot
  ret void
}

!0 = !{!{i32 44, i32 64}, !{i32 6175, i32 1}, !{i32 6183, i32 0}, !{i32 6180, i32 1}}
