; Overflow and saturation, at standard and odd widths.
; IN: 0x7fffffff 2 0x80000000 0xfffffff0
; OUT: -2 1 0 0x80000000 -1 4095 -1 0xf8000000
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %max = load i32, ptr addrspace(1) %in, align 4
  %two.at = getelementptr i32, ptr addrspace(1) %in, i64 1
  %two = load i32, ptr addrspace(1) %two.at, align 4
  %min.at = getelementptr i32, ptr addrspace(1) %in, i64 2
  %min = load i32, ptr addrspace(1) %min.at, align 4
  %big.at = getelementptr i32, ptr addrspace(1) %in, i64 3
  %big = load i32, ptr addrspace(1) %big.at, align 4
  %product = call { i32, i1 } @llvm.smul.with.overflow(i32 %max, i32 %two)
  %low = extractvalue { i32, i1 } %product, 0
  %overflowed = extractvalue { i32, i1 } %product, 1
  %overflowed32 = zext i1 %overflowed to i32
  store i32 %low, ptr addrspace(1) %out, align 4
  %out1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %overflowed32, ptr addrspace(1) %out1, align 4
  %sum = call { i32, i1 } @llvm.uadd.with.overflow(i32 %max, i32 %min)
  %carried = extractvalue { i32, i1 } %sum, 1
  %carried32 = zext i1 %carried to i32
  %out2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  store i32 %carried32, ptr addrspace(1) %out2, align 4
  %floor = call i32 @llvm.ssub.sat(i32 %min, i32 %two)
  %out3 = getelementptr i32, ptr addrspace(1) %out, i64 3
  store i32 %floor, ptr addrspace(1) %out3, align 4
  %ceiling = call i32 @llvm.ushl.sat(i32 %big, i32 %two)
  %out4 = getelementptr i32, ptr addrspace(1) %out, i64 4
  store i32 %ceiling, ptr addrspace(1) %out4, align 4
  %big12 = trunc i32 %big to i12
  %narrow = call i12 @llvm.uadd.sat(i12 %big12, i12 100)
  %narrow32 = zext i12 %narrow to i32
  %out5 = getelementptr i32, ptr addrspace(1) %out, i64 5
  store i32 %narrow32, ptr addrspace(1) %out5, align 4
  %order = call i32 @llvm.scmp.i32.i32(i32 %min, i32 %two)
  %out6 = getelementptr i32, ptr addrspace(1) %out, i64 6
  store i32 %order, ptr addrspace(1) %out6, align 4
  %fixed = call i32 @llvm.smul.fix.sat(i32 %max, i32 %big, i32 8)
  %out7 = getelementptr i32, ptr addrspace(1) %out, i64 7
  store i32 %fixed, ptr addrspace(1) %out7, align 4
  ret void
}
