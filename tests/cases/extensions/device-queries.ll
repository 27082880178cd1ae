; ON-WRITE: --ext=+SPV_INTEL_hw_thread_queries,+SPV_INTEL_device_barrier
; ON-DRAFT: capability operand: 6134
; ON-SPV-DAG: OpExtension "SPV_INTEL_hw_thread_queries"
; ON-SPV-DAG: OpExtension "SPV_INTEL_device_barrier"
; ON-SPV-DAG: BuiltIn SubDeviceIDINTEL
; ON-SPV-DAG: BuiltIn GlobalHWThreadIDINTEL
; ON-SPV-DAG: BuiltIn DeviceBarrierValidINTEL
; ON-IR-DAG: call spir_func i32 @_Z31__spirv_BuiltInSubDeviceIDINTELv()
; ON-IR-DAG: call spir_func i32 @_Z36__spirv_BuiltInGlobalHWThreadIDINTELv()
; ON-IR-DAG: call spir_func i1 @_Z38__spirv_BuiltInDeviceBarrierValidINTELv()
; OFF-ERROR: needs the extension SPV_INTEL_hw_thread_queries
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out) {
  %device = call spir_func i32 @_Z31__spirv_BuiltInSubDeviceIDINTELv()
  %thread = call spir_func i32 @_Z36__spirv_BuiltInGlobalHWThreadIDINTELv()
  %valid = call spir_func i1 @_Z38__spirv_BuiltInDeviceBarrierValidINTELv()
  %id = select i1 %valid, i32 %device, i32 %thread
  store i32 %id, ptr addrspace(1) %out
  call spir_func void @_Z22__spirv_ControlBarrieriii(i32 1, i32 1, i32 528)
  ret void
}

declare spir_func i32 @_Z31__spirv_BuiltInSubDeviceIDINTELv()
declare spir_func i32 @_Z36__spirv_BuiltInGlobalHWThreadIDINTELv()
declare spir_func i1 @_Z38__spirv_BuiltInDeviceBarrierValidINTELv()
declare spir_func void @_Z22__spirv_ControlBarrieriii(i32, i32, i32)
