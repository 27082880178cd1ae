; Carries, borrows and shifts cross the 64-bit limbs. Common runtimes have no extended multiplication.
; SPV-NOT: MulExtended
; IN: -1 -1 -1 0x7fffffff  0x89abcdef 0x01234567 5 0  67
; OUT: 0x89abcdee 0x1234567 5 0x80000000 0x89abcdf0 0x1234567 5 0x80000000
; OUT: 0x1a9e7310 0xddc92770 0x3cea0207 0x8b620172 0xc88697df 0x1993c79d 0 0
; OUT: 0xc63a5c32 0x9618e4c8 -2 -1 0 0 0x4d5e6f78 0x91a2b3c
; OUT: 0 0xf0000000 -1 -1 0x60a02469 0 0x1234800 5
; OUT: 0
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %a = load i128, ptr addrspace(1) %in, align 4
  %b.at = getelementptr i32, ptr addrspace(1) %in, i64 4
  %b = load i128, ptr addrspace(1) %b.at, align 4
  %count32.at = getelementptr i32, ptr addrspace(1) %in, i64 8
  %count32 = load i32, ptr addrspace(1) %count32.at, align 4
  %count = zext i32 %count32 to i128
  %sum = add i128 %a, %b
  store i128 %sum, ptr addrspace(1) %out, align 4
  %difference = sub i128 %b, %a
  %out4 = getelementptr i32, ptr addrspace(1) %out, i64 4
  store i128 %difference, ptr addrspace(1) %out4, align 4
  %product = mul i128 %difference, %b
  %out8 = getelementptr i32, ptr addrspace(1) %out, i64 8
  store i128 %product, ptr addrspace(1) %out8, align 4
  %quotient = udiv i128 %a, %b
  %out12 = getelementptr i32, ptr addrspace(1) %out, i64 12
  store i128 %quotient, ptr addrspace(1) %out12, align 4
  %remainder = srem i128 %difference, %b
  %out16 = getelementptr i32, ptr addrspace(1) %out, i64 16
  store i128 %remainder, ptr addrspace(1) %out16, align 4
  %left = shl i128 %b, %count
  %out20 = getelementptr i32, ptr addrspace(1) %out, i64 20
  store i128 %left, ptr addrspace(1) %out20, align 4
  %right = ashr i128 %sum, %count
  %out24 = getelementptr i32, ptr addrspace(1) %out, i64 24
  store i128 %right, ptr addrspace(1) %out24, align 4
  %real = uitofp i128 %b to float
  %out28 = getelementptr i32, ptr addrspace(1) %out, i64 28
  store float %real, ptr addrspace(1) %out28, align 4
  %back = fptoui float %real to i128
  %out29 = getelementptr i32, ptr addrspace(1) %out, i64 29
  store i128 %back, ptr addrspace(1) %out29, align 4
  ret void
}
