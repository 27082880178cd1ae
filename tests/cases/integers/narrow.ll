; A narrow integer sits zero-extended in a wider one, so sums wrap and signed operations extend first.
; SPV-NOT: OpTypeInt 5
; SPV-NOT: OpTypeInt 24
; IN: 0xfd 0x0b 0xfffff0 0x800001
; OUT: 8 -3 30 -1 -16 0xcafffffe
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %a32 = load i32, ptr addrspace(1) %in, align 4
  %b32.at = getelementptr i32, ptr addrspace(1) %in, i64 1
  %b32 = load i32, ptr addrspace(1) %b32.at, align 4
  %a = trunc i32 %a32 to i5
  %b = trunc i32 %b32 to i5
  %sum = add i5 %a, %b
  %sum32 = zext i5 %sum to i32
  store i32 %sum32, ptr addrspace(1) %out, align 4
  %quotient = sdiv i5 %b, %a
  %quotient32 = sext i5 %quotient to i32
  %out1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %quotient32, ptr addrspace(1) %out1, align 4
  %shifted = ashr i5 %a, 1
  %shifted32 = zext i5 %shifted to i32
  %out2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  store i32 %shifted32, ptr addrspace(1) %out2, align 4
  %less = icmp slt i5 %a, %b
  %less32 = sext i1 %less to i32
  %out3 = getelementptr i32, ptr addrspace(1) %out, i64 3
  store i32 %less32, ptr addrspace(1) %out3, align 4
  %c.at = getelementptr i32, ptr addrspace(1) %in, i64 2
  %c = load i24, ptr addrspace(1) %c.at, align 4
  %d.at = getelementptr i32, ptr addrspace(1) %in, i64 3
  %d = load i24, ptr addrspace(1) %d.at, align 4
  %product = mul i24 %c, %d
  %product32 = sext i24 %product to i32
  %out4 = getelementptr i32, ptr addrspace(1) %out, i64 4
  store i32 %product32, ptr addrspace(1) %out4, align 4
  %real = sitofp i24 %d to float
  %out5 = getelementptr i32, ptr addrspace(1) %out, i64 5
  store float %real, ptr addrspace(1) %out5, align 4
  ret void
}
