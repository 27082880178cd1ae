; ON-WRITE: --ext=+all
; ON-SPV-DAG: OpExtension "SPV_INTEL_arbitrary_precision_fixed_point"
; ON-SPV-DAG: OpExtension "SPV_INTEL_arbitrary_precision_floating_point"
; ON-SPV-DAG: OpExtension "SPV_INTEL_blocking_pipes"
; ON-SPV-DAG: OpExtension "SPV_INTEL_usm_storage_classes"
; ON-SPV-DAG: OpExtension "SPV_INTEL_io_pipes"
; ON-SPV: IOPipeStorageALTERA 3
; ON-SPV: OpTypePointer DeviceOnlyALTERA
; ON-SPV: OpFixedSqrtALTERA
; ON-SPV: OpArbitraryFloatAddALTERA
; ON-SPV: OpReadPipeBlockingALTERA
; OFF-ERROR: needs the extension SPV_INTEL_
target triple = "spir64-unknown-unknown"

@storage = addrspace(1) constant { i32, i32, i32 } { i32 4, i32 4, i32 0 }, !io_pipe_id !0

define spir_kernel void @test(ptr addrspace(5) %device, i16 %number) {
  %root = call spir_func i16 @__spirv_FixedSqrtINTEL(i16 %number, i1 false, i32 2, i32 2, i32 0, i32 0)
  %sum = call spir_func i16 @__spirv_ArbitraryFloatAddINTEL(i16 %root, i32 7, i16 %number, i32 7, i32 7, i32 0, i32 2, i32 1)
  store i16 %sum, ptr addrspace(5) %device

  %packet = alloca i32
  %generic = addrspacecast ptr %packet to ptr addrspace(4)
  %stored = addrspacecast ptr addrspace(1) @storage to ptr addrspace(4)
  %pipe = call spir_func target("spirv.Pipe", 0) @_Z38__spirv_CreatePipeFromPipeStorage_readPU3AS4K19ConstantPipeStorage(ptr addrspace(4) %stored)
  call spir_func void @__spirv_ReadPipeBlockingINTEL(target("spirv.Pipe", 0) %pipe, ptr addrspace(4) %generic, i32 4, i32 4)
  ret void
}

declare spir_func i16 @__spirv_FixedSqrtINTEL(i16, i1, i32, i32, i32, i32)
declare spir_func i16 @__spirv_ArbitraryFloatAddINTEL(i16, i32, i16, i32, i32, i32, i32, i32)
declare spir_func target("spirv.Pipe", 0) @_Z38__spirv_CreatePipeFromPipeStorage_readPU3AS4K19ConstantPipeStorage(ptr addrspace(4))
declare spir_func void @__spirv_ReadPipeBlockingINTEL(target("spirv.Pipe", 0), ptr addrspace(4), i32, i32)

!0 = !{i32 3}
