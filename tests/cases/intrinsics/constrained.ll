; Constrained operations in the default environment, and a conversion with a rounding mode of its own.
; SPV: FPRoundingMode RTZ
; IN: 1.5 2.25 0x01ffffff
; OUT: 3.75 1 0x4bffffff
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) strictfp {
  %a = load float, ptr addrspace(1) %in, align 4
  %b.at = getelementptr i32, ptr addrspace(1) %in, i64 1
  %b = load float, ptr addrspace(1) %b.at, align 4
  %count.at = getelementptr i32, ptr addrspace(1) %in, i64 2
  %count = load i32, ptr addrspace(1) %count.at, align 4
  %sum = call float @llvm.experimental.constrained.fadd.f32(float %a, float %b, metadata !"round.tonearest", metadata !"fpexcept.ignore")
  store float %sum, ptr addrspace(1) %out, align 4
  %less = call i1 @llvm.experimental.constrained.fcmp.f32(float %a, float %b, metadata !"olt", metadata !"fpexcept.ignore")
  %less32 = zext i1 %less to i32
  %out1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %less32, ptr addrspace(1) %out1, align 4
  %cut = call float @llvm.experimental.constrained.uitofp.f32.i32(i32 %count, metadata !"round.towardzero", metadata !"fpexcept.ignore")
  %out2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  store float %cut, ptr addrspace(1) %out2, align 4
  ret void
}
