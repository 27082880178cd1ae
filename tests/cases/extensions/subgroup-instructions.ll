; Instructions that only an extension has. Their names and operands follow from the grammar.
; ON-WRITE: --ext=+all
; ON-SPV-DAG: OpExtension "SPV_INTEL_2d_block_io"
; ON-SPV-DAG: OpExtension "SPV_INTEL_media_block_io"
; ON-SPV-DAG: OpExtension "SPV_INTEL_subgroup_buffer_prefetch"
; ON-SPV-DAG: OpExtension "SPV_INTEL_subgroup_matrix_multiply_accumulate"
; ON-SPV-DAG: OpExtension "SPV_INTEL_ternary_bitwise_function"
; ON-SPV-DAG: OpExtension "SPV_INTEL_bindless_images"
; ON-SPV-DAG: OpExtension "SPV_INTEL_predicated_io"
; ON-SPV: OpSubgroup2DBlockLoadINTEL
; ON-SPV: OpSubgroupBlockPrefetchINTEL
; ON-SPV: OpSubgroupMatrixMultiplyAccumulateINTEL {{.*}} MatrixASignedComponentsINTEL|MatrixBSignedComponentsINTEL
; ON-SPV: OpConvertHandleToImageINTEL
; ON-SPV: OpSubgroupImageMediaBlockReadINTEL
; ON-SPV: OpBitwiseFunctionINTEL
; ON-SPV: OpPredicatedLoadINTEL
; ON-SPV: OpPredicatedStoreINTEL {{.*}} Aligned 4
; OFF-ERROR: needs the extension SPV_INTEL_2d_block_io
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, i64 %handle, <2 x i32> %at, <8 x i32> %b, i32 %a) {
  %tile = alloca [8 x i32]
  call spir_func void @__spirv_Subgroup2DBlockLoadINTEL(i32 4, i32 8, i32 8, i32 1, ptr addrspace(1) %out, i32 64, i32 64, i32 64, <2 x i32> %at, ptr %tile)
  call spir_func void @__spirv_SubgroupBlockPrefetchINTEL(ptr addrspace(1) %out, i32 16)
  %product = call spir_func i32 @__spirv_SubgroupMatrixMultiplyAccumulateINTEL(i32 32, i32 %a, <8 x i32> %b, i32 %a, i32 3)
  %image = call spir_func target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) @__spirv_ConvertHandleToImageINTEL(i64 %handle)
  %texel = call spir_func i32 @__spirv_SubgroupImageMediaBlockReadINTEL(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %image, <2 x i32> %at, i32 1, i32 16)
  %mixed = call spir_func i32 @__spirv_BitwiseFunctionINTEL(i32 %product, i32 %texel, i32 %a, i32 150)
  %odd = trunc i32 %mixed to i1
  %loaded = call spir_func i32 @__spirv_PredicatedLoadINTEL(ptr addrspace(1) %out, i1 %odd, i32 %mixed)
  call spir_func void @__spirv_PredicatedStoreINTEL(ptr addrspace(1) %out, i32 %loaded, i1 %odd, i32 2, i32 4)
  ret void
}

declare spir_func void @__spirv_Subgroup2DBlockLoadINTEL(i32, i32, i32, i32, ptr addrspace(1), i32, i32, i32, <2 x i32>, ptr)
declare spir_func void @__spirv_SubgroupBlockPrefetchINTEL(ptr addrspace(1), i32)
declare spir_func i32 @__spirv_SubgroupMatrixMultiplyAccumulateINTEL(i32, i32, <8 x i32>, i32, i32)
declare spir_func target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) @__spirv_ConvertHandleToImageINTEL(i64)
declare spir_func i32 @__spirv_SubgroupImageMediaBlockReadINTEL(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0), <2 x i32>, i32, i32)
declare spir_func i32 @__spirv_BitwiseFunctionINTEL(i32, i32, i32, i32)
declare spir_func i32 @__spirv_PredicatedLoadINTEL(ptr addrspace(1), i1, i32)
declare spir_func void @__spirv_PredicatedStoreINTEL(ptr addrspace(1), i32, i1, i32, i32)
