; Calls for instructions that LLVM also has, and SYCL's casts, which pass the storage class.
; SPV: OpVectorShuffle
; SPV: OpCompositeInsert
; SPV: OpCompositeExtract
; SPV: OpBitcast %uint
; SPV: OpPtrCastToGeneric
; SPV: OpGenericCastToPtr %_ptr_CrossWorkgroup_uint
; IN: 1.0 2.0
; OUT: 2.0
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %pair = load <2 x float>, ptr addrspace(1) %in
  %swapped = call spir_func <2 x float> @__spirv_VectorShuffle(<2 x float> %pair, <2 x float> %pair, i32 3, i32 0)
  %changed = call spir_func <2 x float> @__spirv_CompositeInsert(float 5.0, <2 x float> %swapped, i32 1)
  %first = call spir_func float @__spirv_CompositeExtract(<2 x float> %changed, i32 0)
  %bits = call spir_func i32 @__spirv_Bitcast(float %first)
  %generic = call spir_func ptr addrspace(4) @__spirv_PtrCastToGeneric(ptr addrspace(1) %out)
  %global = call spir_func ptr addrspace(1) @_Z33__spirv_GenericCastToPtr_ToGlobalPvi(ptr addrspace(4) %generic, i32 5)
  store i32 %bits, ptr addrspace(1) %global
  ret void
}

declare spir_func <2 x float> @__spirv_VectorShuffle(<2 x float>, <2 x float>, i32, i32)
declare spir_func <2 x float> @__spirv_CompositeInsert(float, <2 x float>, i32)
declare spir_func float @__spirv_CompositeExtract(<2 x float>, i32)
declare spir_func i32 @__spirv_Bitcast(float)
declare spir_func ptr addrspace(4) @__spirv_PtrCastToGeneric(ptr addrspace(1))
declare spir_func ptr addrspace(1) @_Z33__spirv_GenericCastToPtr_ToGlobalPvi(ptr addrspace(4), i32)
