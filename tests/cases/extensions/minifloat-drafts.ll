; Clamped and stochastic conversions, and 4-bit numbers packed in integers.
; ON-WRITE: --ext=+SPV_EXT_float8,+SPV_INTEL_float4,+SPV_INTEL_int4,+SPV_INTEL_fp_conversions
; ON-DRAFT: capability operand: 6212
; ON-SPV-DAG: OpExtension "SPV_INTEL_float4"
; ON-SPV-DAG: OpExtension "SPV_INTEL_fp_conversions"
; ON-SPV: OpTypeFloat 4 Float4E2M1INTEL
; ON-SPV: OpConvertSToF
; ON-SPV: OpClampStochasticRoundFToFINTEL
; ON-SPV: OpClampConvertFToSINTEL
; ON-SPV: OpConvertSToF
; ON-IR: call spir_func <8 x i4> @{{.*}}ClampStochasticRoundFP16ToE2M1INTEL{{.*}}, i32 %seed, ptr %
; ON-IR: call spir_func <8 x i4> @{{.*}}ClampConvertFP16ToInt4INTEL
; ON-IR: call spir_func <8 x i8> @{{.*}}ConvertInt4ToE4M3INTEL
; OFF-WRITE: --ext=+SPV_EXT_ocp_microscaling_types,+SPV_INTEL_int4
; OFF-ERROR: needs the extension SPV_INTEL_fp_conversions
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, i32 %packed, i32 %seed) {
  %next = alloca i32
  %halves = call spir_func <8 x half> @__builtin_spirv_ConvertInt4ToFP16INTEL(i32 %packed)
  %floats = call spir_func i32 @__builtin_spirv_ClampStochasticRoundFP16ToE2M1INTEL(<8 x half> %halves, i32 %seed, ptr %next)
  store volatile i32 %floats, ptr addrspace(1) %out
  %integers = call spir_func <8 x i4> @__builtin_spirv_ClampConvertFP16ToInt4INTEL(<8 x half> %halves)
  %bytes = call spir_func <8 x i8> @__builtin_spirv_ConvertInt4ToE4M3INTEL(<8 x i4> %integers)
  store <8 x i8> %bytes, ptr addrspace(1) %out
  ret void
}

declare spir_func <8 x half> @__builtin_spirv_ConvertInt4ToFP16INTEL(i32)
declare spir_func i32 @__builtin_spirv_ClampStochasticRoundFP16ToE2M1INTEL(<8 x half>, i32, ptr)
declare spir_func <8 x i4> @__builtin_spirv_ClampConvertFP16ToInt4INTEL(<8 x half>)
declare spir_func <8 x i8> @__builtin_spirv_ConvertInt4ToE4M3INTEL(<8 x i4>)
