; ON-WRITE: --ext=+SPV_EXT_float8,+SPV_EXT_ocp_microscaling_types,+SPV_INTEL_int4
; ON-SPV-DAG: OpExtension "SPV_EXT_float8"
; ON-SPV-DAG: OpExtension "SPV_EXT_ocp_microscaling_types"
; ON-SPV-DAG: OpTypeFloat 8 Float8E4M3EXT
; ON-SPV-DAG: OpTypeFloat 4 Float4E2M1EXT
; ON-IR: call spir_func half @{{.*}}ConvertE4M3ToFP16EXT
; ON-IR: call spir_func i4 @{{.*}}ConvertFP16ToE2M1EXT
; OFF-ERROR: needs the extension SPV_EXT_float8
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, i8 %byte) {
  %wide = call spir_func half @_Z36__builtin_spirv_ConvertE4M3ToFP16EXTc(i8 %byte)
  %nibble = call spir_func i4 @_Z36__builtin_spirv_ConvertFP16ToE2M1EXTDh(half %wide)
  %word = zext i4 %nibble to i32
  store i32 %word, ptr addrspace(1) %out
  ret void
}

declare spir_func half @_Z36__builtin_spirv_ConvertE4M3ToFP16EXTc(i8)
declare spir_func i4 @_Z36__builtin_spirv_ConvertFP16ToE2M1EXTDh(half)
