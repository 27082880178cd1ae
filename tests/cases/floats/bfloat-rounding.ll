; Every rounding mode, from a float, a double and an integer: toward zero, upward, downward, and to nearest away.
; IN: 0x3f808000 0xbf808000 0x01000001
; OUT: 0xbf803f80 0xbf803f81 0xbf813f80 0xbf813f81 0x7f7f 0x4b81
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) strictfp {
  %x = load <2 x float>, ptr addrspace(1) %in, align 4
  %zero = call <2 x bfloat> @llvm.fptrunc.round.v2bf16.v2f32(<2 x float> %x, metadata !"round.towardzero")
  %up = call <2 x bfloat> @llvm.fptrunc.round.v2bf16.v2f32(<2 x float> %x, metadata !"round.upward")
  %down = call <2 x bfloat> @llvm.fptrunc.round.v2bf16.v2f32(<2 x float> %x, metadata !"round.downward")
  %away = call <2 x bfloat> @llvm.fptrunc.round.v2bf16.v2f32(<2 x float> %x, metadata !"round.tonearestaway")
  %huge = call bfloat @llvm.fptrunc.round.bf16.f64(double 1.0e300, metadata !"round.towardzero")
  %third = getelementptr i32, ptr addrspace(1) %in, i64 2
  %n = load i32, ptr addrspace(1) %third
  %whole = call bfloat @llvm.experimental.constrained.sitofp.bf16.i32(i32 %n, metadata !"round.upward", metadata !"fpexcept.ignore")
  %p1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  %p2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  %p3 = getelementptr i32, ptr addrspace(1) %out, i64 3
  %p4 = getelementptr i32, ptr addrspace(1) %out, i64 4
  %p5 = getelementptr i32, ptr addrspace(1) %out, i64 5
  store <2 x bfloat> %zero, ptr addrspace(1) %out
  store <2 x bfloat> %up, ptr addrspace(1) %p1
  store <2 x bfloat> %down, ptr addrspace(1) %p2
  store <2 x bfloat> %away, ptr addrspace(1) %p3
  store bfloat %huge, ptr addrspace(1) %p4
  store bfloat %whole, ptr addrspace(1) %p5
  ret void
}
