; 4-bit floats may be packed in an integer or in a vector of bytes.
; WRITE: --ext=+SPV_EXT_ocp_microscaling_types,+SPV_INTEL_int4
; SPV-NOT: OpTypeInt 4
; SPV: OpFConvert %v8half
; SPV: OpFConvert
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, i32 %packed) {
  %halves = call spir_func <8 x half> @__builtin_spirv_ConvertE2M1ToFP16EXT(i32 %packed)
  %squares = fmul <8 x half> %halves, %halves
  %bytes = call spir_func <4 x i8> @__builtin_spirv_ConvertFP16ToE2M1EXT(<8 x half> %squares)
  store <4 x i8> %bytes, ptr addrspace(1) %out
  ret void
}

declare spir_func <8 x half> @__builtin_spirv_ConvertE2M1ToFP16EXT(i32)
declare spir_func <4 x i8> @__builtin_spirv_ConvertFP16ToE2M1EXT(<8 x half>)
