; Read-only tables go to constant memory from any space, with the tables that point to them.
; WRITE: --env=opencl1.2
; SPV-NOT: OpVariable {{.*}} CrossWorkgroup
; SPV-NOT: OpConvertUToPtr
; SPV: %tables = OpVariable %_ptr_UniformConstant__arr_ulong_
; RUNTIME: intel pocl
; IN: 1
; OUT: 8 4 4 1 8
target triple = "spir64-unknown-unknown"

@cubes = private constant [3 x i32] [i32 1, i32 8, i32 27]
@squares = private addrspace(1) constant [3 x i32] [i32 1, i32 4, i32 9]
@tables = private addrspace(1) constant [2 x ptr addrspace(4)] [
  ptr addrspace(4) addrspacecast (ptr @cubes to ptr addrspace(4)),
  ptr addrspace(4) addrspacecast (ptr addrspace(1) @squares to ptr addrspace(4))]

define internal spir_func i32 @private_at(ptr %table, i32 %index) noinline {
  %at = getelementptr i32, ptr %table, i32 %index
  %value = load i32, ptr %at
  ret i32 %value
}

define internal spir_func i32 @global_at(ptr addrspace(1) %table, i32 %index) noinline {
  %at = getelementptr i32, ptr addrspace(1) %table, i32 %index
  %value = load i32, ptr addrspace(1) %at
  ret i32 %value
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %copy = alloca [3 x i32]
  %index = load i32, ptr addrspace(1) %in
  %cube = call spir_func i32 @private_at(ptr @cubes, i32 %index)
  %square = call spir_func i32 @global_at(ptr addrspace(1) @squares, i32 %index)
  %row = getelementptr ptr addrspace(4), ptr addrspace(1) @tables, i32 %index
  %table = load ptr addrspace(4), ptr addrspace(1) %row
  %at = getelementptr i32, ptr addrspace(4) %table, i32 %index
  %indirect = load i32, ptr addrspace(4) %at
  %given = call spir_func i32 @global_at(ptr addrspace(1) %in, i32 0)
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %copy, ptr align 4 @cubes, i64 12, i1 false)
  %copied = call spir_func i32 @private_at(ptr %copy, i32 %index)
  %v0 = insertelement <4 x i32> poison, i32 %cube, i32 0
  %v1 = insertelement <4 x i32> %v0, i32 %square, i32 1
  %v2 = insertelement <4 x i32> %v1, i32 %indirect, i32 2
  %v3 = insertelement <4 x i32> %v2, i32 %given, i32 3
  store <4 x i32> %v3, ptr addrspace(1) %out
  %last = getelementptr i32, ptr addrspace(1) %out, i32 4
  store i32 %copied, ptr addrspace(1) %last
  ret void
}
