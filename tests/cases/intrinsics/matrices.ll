; The square of the matrix with the columns (1, 2) and (4, 5), stored with gaps.
; IN: 1 2 99 4 5 3
; OUT: 9 12 99 24 33
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %stride.at = getelementptr i32, ptr addrspace(1) %in, i64 5
  %stride32 = load i32, ptr addrspace(1) %stride.at, align 4
  %stride = zext i32 %stride32 to i64
  %copy = alloca [5 x i32]
  call void @llvm.memcpy(ptr %copy, ptr addrspace(1) %in, i64 20, i1 false)
  %matrix = call <4 x i32> @llvm.matrix.column.major.load.v4i32.i64(ptr align 4 %copy, i64 %stride, i1 false, i32 2, i32 2)
  %square = call <4 x i32> @llvm.matrix.multiply.v4i32.v4i32.v4i32(<4 x i32> %matrix, <4 x i32> %matrix, i32 2, i32 2, i32 2)
  call void @llvm.matrix.column.major.store.v4i32.i64(<4 x i32> %square, ptr align 4 %copy, i64 3, i1 false, i32 2, i32 2)
  call void @llvm.memcpy(ptr addrspace(1) %out, ptr %copy, i64 20, i1 false)
  ret void
}
