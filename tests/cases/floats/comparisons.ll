; Every kind of predicate on a NaN, and a remainder, which has the sign of its dividend.
; IN: 0x7fc00000 1.0 -7.5 2.0
; OUT: 0 1 1 1 0xbfc00000
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %nan = load float, ptr addrspace(1) %in, align 4
  %one.at = getelementptr i32, ptr addrspace(1) %in, i64 1
  %one = load float, ptr addrspace(1) %one.at, align 4
  %ordered = fcmp one float %nan, %one
  %unordered = fcmp ueq float %nan, %one
  %either = fcmp uno float %nan, %one
  %always = fcmp true float %nan, %one
  %m0 = insertelement <4 x i1> poison, i1 %ordered, i32 0
  %m1 = insertelement <4 x i1> %m0, i1 %unordered, i32 1
  %m2 = insertelement <4 x i1> %m1, i1 %either, i32 2
  %m3 = insertelement <4 x i1> %m2, i1 %always, i32 3
  %all = zext <4 x i1> %m3 to <4 x i32>
  store <4 x i32> %all, ptr addrspace(1) %out, align 4
  %dividend.at = getelementptr i32, ptr addrspace(1) %in, i64 2
  %dividend = load float, ptr addrspace(1) %dividend.at, align 4
  %divisor.at = getelementptr i32, ptr addrspace(1) %in, i64 3
  %divisor = load float, ptr addrspace(1) %divisor.at, align 4
  %remainder = frem float %dividend, %divisor
  %out4 = getelementptr i32, ptr addrspace(1) %out, i64 4
  store float %remainder, ptr addrspace(1) %out4, align 4
  ret void
}
