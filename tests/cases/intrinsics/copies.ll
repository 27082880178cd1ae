; Moves that overlap either way, fills and copies, of lengths known at run time, and of none.
; IN: 0x03020100 0x07060504 0x0b0a0908 0x0f0e0d0c 7 0
; OUT: 0x1000100 0x5040302 0xb0a0906 0xf0e0d0c 0x3020100 0x9060504 0xaaaaaaaa 0xfaaaaaa
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %length.at = getelementptr i32, ptr addrspace(1) %in, i64 4
  %length = load i32, ptr addrspace(1) %length.at, align 4
  %none.at = getelementptr i32, ptr addrspace(1) %in, i64 5
  %none = load i32, ptr addrspace(1) %none.at, align 4
  %buffer = alloca [16 x i8], align 16
  %third = getelementptr i8, ptr %buffer, i64 2
  %ninth = getelementptr i8, ptr %buffer, i64 8
  call void @llvm.memcpy(ptr %buffer, ptr addrspace(1) %in, i64 16, i1 false)
  call void @llvm.memmove(ptr %third, ptr %buffer, i32 %length, i1 false)
  %up = load <4 x i32>, ptr %buffer
  store <4 x i32> %up, ptr addrspace(1) %out, align 4
  call void @llvm.memmove(ptr %buffer, ptr %third, i32 11, i1 false)
  call void @llvm.memset(ptr %ninth, i8 -86, i32 %length, i1 false)
  call void @llvm.memset(ptr %buffer, i8 1, i32 %none, i1 false)
  call void @llvm.memcpy(ptr %buffer, ptr addrspace(1) %in, i64 0, i1 false)
  %down = load <4 x i32>, ptr %buffer
  %out4 = getelementptr i32, ptr addrspace(1) %out, i64 4
  store <4 x i32> %down, ptr addrspace(1) %out4, align 4
  ret void
}
