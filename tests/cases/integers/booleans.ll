; Arithmetic on i1, in which 1 is also -1.
; IN: 1 0
; OUT: 0 1 0 0xbf800000 -1
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %one32 = load i32, ptr addrspace(1) %in, align 4
  %zero32.at = getelementptr i32, ptr addrspace(1) %in, i64 1
  %zero32 = load i32, ptr addrspace(1) %zero32.at, align 4
  %one = trunc i32 %one32 to i1
  %zero = trunc i32 %zero32 to i1
  %sum = add i1 %one, %one
  %sum32 = zext i1 %sum to i32
  store i32 %sum32, ptr addrspace(1) %out, align 4
  %signed = icmp slt i1 %one, %zero
  %signed32 = zext i1 %signed to i32
  %out1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %signed32, ptr addrspace(1) %out1, align 4
  %unsigned = icmp ult i1 %one, %zero
  %unsigned32 = zext i1 %unsigned to i32
  %out2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  store i32 %unsigned32, ptr addrspace(1) %out2, align 4
  %real = sitofp i1 %one to float
  %out3 = getelementptr i32, ptr addrspace(1) %out, i64 3
  store float %real, ptr addrspace(1) %out3, align 4
  %slot = alloca i1
  store volatile i1 %one, ptr %slot
  %loaded = load volatile i1, ptr %slot
  %loaded32 = sext i1 %loaded to i32
  %out4 = getelementptr i32, ptr addrspace(1) %out, i64 4
  store i32 %loaded32, ptr addrspace(1) %out4, align 4
  ret void
}
