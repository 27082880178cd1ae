; NaN gives 0, also in a vector of three, where Intel's runtime alone would give another number.
; IN: -1.0 0x7f800000 0x7faf91d6
; OUT: 0 -1 0
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %reals = load <3 x float>, ptr addrspace(1) %in, align 4
  %numbers = call <3 x i32> @llvm.fptoui.sat(<3 x float> %reals)
  store <3 x i32> %numbers, ptr addrspace(1) %out, align 4
  ret void
}
