; A function that takes subnormal operands for zero still does so on a device that keeps them.
; PASS: subnormals
; AFTER-NOT: denormal-fp-math
; IN: 0x80000001 1.0
; OUT: 1 0x80000000 0x80000000 0x00000001 1.0
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) "denormal-fp-math-f32"="preserve-sign" {
  %x = load float, ptr addrspace(1) %in
  %second = getelementptr float, ptr addrspace(1) %in, i64 1
  %one = load float, ptr addrspace(1) %second
  %is_zero = fcmp oeq float %x, 0.0
  %word = zext i1 %is_zero to i32
  store i32 %word, ptr addrspace(1) %out
  %scaled = fmul float %x, 0x4630000000000000
  %canonical = call float @llvm.canonicalize.f32(float %x)
  %magnitude = call float @llvm.fabs.f32(float %x)
  %kept = fadd float %one, %x
  %r0 = insertelement <4 x float> poison, float %scaled, i32 0
  %r1 = insertelement <4 x float> %r0, float %canonical, i32 1
  %r2 = insertelement <4 x float> %r1, float %magnitude, i32 2
  %r3 = insertelement <4 x float> %r2, float %kept, i32 3
  %rest = getelementptr float, ptr addrspace(1) %out, i64 1
  store <4 x float> %r3, ptr addrspace(1) %rest, align 4
  ret void
}
