; Every spelling reaches the same row, and an index or result of another width is converted.
; SPV-NOT: OpFunctionCall
; IN: -9 4
; OUT: 1 1 1 1 4 -9 -9 -9 13 1
target triple = "spir64-unknown-unknown"

declare i32 @get_local_size(i64)
declare i64 @_Z14get_local_size(i32)
declare i64 @_Z28__spirv_BuiltInWorkgroupSizei(i32)
declare i64 @_Z23__spirv_WorkgroupSize_xv()
declare i32 @max(i32, i32)
declare i32 @max.jj(i32, i32)
declare i32 @__spirv_ocl_u_max(i32, i32)
declare i32 @_Z17__spirv_ocl_u_maxIjET_S0_S0_(i32, i32)
declare void @_Z18__spirv_ISubBorrowjj(ptr sret({ i32, i32 }), i32, i32)

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %pair = alloca { i32, i32 }
  %given = load <2 x i32>, ptr addrspace(1) %in, align 4
  %a = extractelement <2 x i32> %given, i32 0
  %b = extractelement <2 x i32> %given, i32 1
  %plain = call i32 @get_local_size(i64 0)
  %bare = call i64 @_Z14get_local_size(i32 0)
  %friendly = call i64 @_Z28__spirv_BuiltInWorkgroupSizei(i32 0)
  %axis = call i64 @_Z23__spirv_WorkgroupSize_xv()
  %bare32 = trunc i64 %bare to i32
  %friendly32 = trunc i64 %friendly to i32
  %axis32 = trunc i64 %axis to i32
  %signed = call i32 @max(i32 %a, i32 %b)
  %suffixed = call i32 @max.jj(i32 %a, i32 %b)
  %std = call i32 @__spirv_ocl_u_max(i32 %a, i32 %b)
  %template = call i32 @_Z17__spirv_ocl_u_maxIjET_S0_S0_(i32 %a, i32 %b)
  call void @_Z18__spirv_ISubBorrowjj(ptr sret({ i32, i32 }) %pair, i32 %b, i32 %a)
  %v0 = insertelement <8 x i32> poison, i32 %plain, i32 0
  %v1 = insertelement <8 x i32> %v0, i32 %bare32, i32 1
  %v2 = insertelement <8 x i32> %v1, i32 %friendly32, i32 2
  %v3 = insertelement <8 x i32> %v2, i32 %axis32, i32 3
  %v4 = insertelement <8 x i32> %v3, i32 %signed, i32 4
  %v5 = insertelement <8 x i32> %v4, i32 %suffixed, i32 5
  %v6 = insertelement <8 x i32> %v5, i32 %std, i32 6
  %v7 = insertelement <8 x i32> %v6, i32 %template, i32 7
  store <8 x i32> %v7, ptr addrspace(1) %out, align 4
  %difference = load <2 x i32>, ptr %pair, align 4
  %tail = getelementptr i32, ptr addrspace(1) %out, i64 8
  store <2 x i32> %difference, ptr addrspace(1) %tail, align 4
  ret void
}
