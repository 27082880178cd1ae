; The extension promises packed operands. Vectors of four bytes are a feature of their own, and others never are.
; PACKED-WRITE: --env opencl3.1
; PACKED-SPV-NOT: OpCapability DotProductInput{{All|4x8Bit$}}
; PACKED-SPV: OpSDot {{.*}} PackedVectorFormat4x8Bit
; PACKED-SPV-NOT: OpSDot
; VECTORS-WRITE: --env opencl3.1 --features __opencl_c_integer_dot_product_input_4x8bit
; VECTORS-SPV-COUNT-2: OpSDot
; VECTORS-SPV-NOT: OpSDot
target triple = "spir64-unknown-unknown"

declare spir_func i32 @_Z20__spirv_SDotKHR_Rintiii(i32, i32, i32)
declare spir_func i32 @_Z20__spirv_SDotKHR_RintDv4_cS_(<4 x i8>, <4 x i8>)
declare spir_func i32 @_Z20__spirv_SDotKHR_RintDv2_sS_(<2 x i16>, <2 x i16>)

define spir_kernel void @test(ptr addrspace(1) %out, i32 %word, <4 x i8> %bytes, <2 x i16> %shorts) {
  %1 = call spir_func i32 @_Z20__spirv_SDotKHR_Rintiii(i32 %word, i32 %word, i32 0)
  %2 = call spir_func i32 @_Z20__spirv_SDotKHR_RintDv4_cS_(<4 x i8> %bytes, <4 x i8> %bytes)
  %3 = call spir_func i32 @_Z20__spirv_SDotKHR_RintDv2_sS_(<2 x i16> %shorts, <2 x i16> %shorts)
  store volatile i32 %1, ptr addrspace(1) %out
  store volatile i32 %2, ptr addrspace(1) %out
  store volatile i32 %3, ptr addrspace(1) %out
  ret void
}
