; Counting, reversing and funnel shifts, with counts of zero and of more than the width.
; IN: 0x12345678 0x9abcdef0 0 36
; OUT: 0x9abcdef0 0x23456789 0x81234567 0x1e6a2c48 0x3412f0de 30806 9 73
; OUT: 34
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %a = load i32, ptr addrspace(1) %in, align 4
  %b.at = getelementptr i32, ptr addrspace(1) %in, i64 1
  %b = load i32, ptr addrspace(1) %b.at, align 4
  %zero.at = getelementptr i32, ptr addrspace(1) %in, i64 2
  %zero = load i32, ptr addrspace(1) %zero.at, align 4
  %far.at = getelementptr i32, ptr addrspace(1) %in, i64 3
  %far = load i32, ptr addrspace(1) %far.at, align 4
  %unshifted = call i32 @llvm.fshr(i32 %a, i32 %b, i32 %zero)
  store i32 %unshifted, ptr addrspace(1) %out, align 4
  %wrapped = call i32 @llvm.fshl(i32 %a, i32 %b, i32 %far)
  %out1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %wrapped, ptr addrspace(1) %out1, align 4
  %rotated = call i32 @llvm.fshr(i32 %a, i32 %a, i32 %far)
  %out2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  store i32 %rotated, ptr addrspace(1) %out2, align 4
  %reversed = call i32 @llvm.bitreverse(i32 %a)
  %out3 = getelementptr i32, ptr addrspace(1) %out, i64 3
  store i32 %reversed, ptr addrspace(1) %out3, align 4
  %long = load i48, ptr addrspace(1) %in, align 4
  %swapped = call i48 @llvm.bswap(i48 %long)
  %swapped64 = zext i48 %swapped to i64
  %out4 = getelementptr i32, ptr addrspace(1) %out, i64 4
  store i64 %swapped64, ptr addrspace(1) %out4, align 4
  %zero9 = trunc i32 %zero to i9
  %leading = call i9 @llvm.ctlz(i9 %zero9, i1 false)
  %leading32 = zext i9 %leading to i32
  %out6 = getelementptr i32, ptr addrspace(1) %out, i64 6
  store i32 %leading32, ptr addrspace(1) %out6, align 4
  %wide = load i128, ptr addrspace(1) %in, align 4
  %high = shl i128 %wide, 70
  %trailing = call i128 @llvm.cttz(i128 %high, i1 false)
  %ones = call i128 @llvm.ctpop(i128 %wide)
  %trailing32 = trunc i128 %trailing to i32
  %ones32 = trunc i128 %ones to i32
  %out7 = getelementptr i32, ptr addrspace(1) %out, i64 7
  store i32 %trailing32, ptr addrspace(1) %out7, align 4
  %out8 = getelementptr i32, ptr addrspace(1) %out, i64 8
  store i32 %ones32, ptr addrspace(1) %out8, align 4
  ret void
}
