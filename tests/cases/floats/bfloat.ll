; Without its extension, bfloat is computed in float and rounded to even.
; SPV-NOT: OpExtension
; IN: 1.00390625 1.01171875 3.0
; OUT: 1.0 1.015625 3.046875
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %down = load float, ptr addrspace(1) %in, align 4
  %up.at = getelementptr i32, ptr addrspace(1) %in, i64 1
  %up = load float, ptr addrspace(1) %up.at, align 4
  %three.at = getelementptr i32, ptr addrspace(1) %in, i64 2
  %three = load float, ptr addrspace(1) %three.at, align 4
  %a = fptrunc float %down to bfloat
  %b = fptrunc float %up to bfloat
  %c = fptrunc float %three to bfloat
  %product = fmul bfloat %b, %c
  %a32 = fpext bfloat %a to float
  %b32 = fpext bfloat %b to float
  %product32 = fpext bfloat %product to float
  store float %a32, ptr addrspace(1) %out, align 4
  %out1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store float %b32, ptr addrspace(1) %out1, align 4
  %out2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  store float %product32, ptr addrspace(1) %out2, align 4
  ret void
}
