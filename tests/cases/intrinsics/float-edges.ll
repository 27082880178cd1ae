; Signed zeros, NaNs, ties and values out of range.
; IN: 0.0 -0.0 0x7fc00000 2.5 1.0e20 0x00000001
; OUT: 0x80000000 1 0x40200000 0x40400000 2 0x7fffffff 0 1
; OUT: 0x3f200000 2 0x41200000 0x40000000
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %zero = load float, ptr addrspace(1) %in, align 4
  %negative.at = getelementptr i32, ptr addrspace(1) %in, i64 1
  %negative = load float, ptr addrspace(1) %negative.at, align 4
  %nan.at = getelementptr i32, ptr addrspace(1) %in, i64 2
  %nan = load float, ptr addrspace(1) %nan.at, align 4
  %tie.at = getelementptr i32, ptr addrspace(1) %in, i64 3
  %tie = load float, ptr addrspace(1) %tie.at, align 4
  %huge.at = getelementptr i32, ptr addrspace(1) %in, i64 4
  %huge = load float, ptr addrspace(1) %huge.at, align 4
  %tiny.at = getelementptr i32, ptr addrspace(1) %in, i64 5
  %tiny = load float, ptr addrspace(1) %tiny.at, align 4
  %minimum = call float @llvm.minimum(float %zero, float %negative)
  store float %minimum, ptr addrspace(1) %out, align 4
  %maximum = call float @llvm.maximum(float %tie, float %nan)
  %isnan = call i1 @llvm.is.fpclass(float %maximum, i32 3)
  %isnan32 = zext i1 %isnan to i32
  %out1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %isnan32, ptr addrspace(1) %out1, align 4
  %number = call float @llvm.maxnum(float %nan, float %tie)
  %out2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  store float %number, ptr addrspace(1) %out2, align 4
  %away = call float @llvm.round(float %tie)
  %out3 = getelementptr i32, ptr addrspace(1) %out, i64 3
  store float %away, ptr addrspace(1) %out3, align 4
  %even = call i32 @llvm.lrint.i32.f32(float %tie)
  %out4 = getelementptr i32, ptr addrspace(1) %out, i64 4
  store i32 %even, ptr addrspace(1) %out4, align 4
  %clamped = call i32 @llvm.fptosi.sat.i32.f32(float %huge)
  %out5 = getelementptr i32, ptr addrspace(1) %out, i64 5
  store i32 %clamped, ptr addrspace(1) %out5, align 4
  %nothing = call i32 @llvm.fptoui.sat.i32.f32(float %nan)
  %out6 = getelementptr i32, ptr addrspace(1) %out, i64 6
  store i32 %nothing, ptr addrspace(1) %out6, align 4
  %subnormal = call i1 @llvm.is.fpclass(float %tiny, i32 128)
  %subnormal32 = zext i1 %subnormal to i32
  %out7 = getelementptr i32, ptr addrspace(1) %out, i64 7
  store i32 %subnormal32, ptr addrspace(1) %out7, align 4
  %parts = call { float, i32 } @llvm.frexp.f32.i32(float %tie)
  %fraction = extractvalue { float, i32 } %parts, 0
  %exponent = extractvalue { float, i32 } %parts, 1
  %out8 = getelementptr i32, ptr addrspace(1) %out, i64 8
  store float %fraction, ptr addrspace(1) %out8, align 4
  %out9 = getelementptr i32, ptr addrspace(1) %out, i64 9
  store i32 %exponent, ptr addrspace(1) %out9, align 4
  %scaled = call float @llvm.ldexp(float %tie, i32 %exponent)
  %out10 = getelementptr i32, ptr addrspace(1) %out, i64 10
  store float %scaled, ptr addrspace(1) %out10, align 4
  %split = call { float, float } @llvm.modf(float %tie)
  %whole = extractvalue { float, float } %split, 1
  %out11 = getelementptr i32, ptr addrspace(1) %out, i64 11
  store float %whole, ptr addrspace(1) %out11, align 4
  ret void
}
