; The intrinsics of LLVM's SPIR-V back end become builtins or plain code.
; SPV-NOT: llvm.spv
; IN: -7 2.5
; OUT: -2 9 2.0 1.0 0.5 1.25 1.0 0.5 12.5 98 83 349 -1 1 3 -1
; OUT: 31 2 -1 0 1 0 2.5 -2.5 -2.5 -2.5 0.0 -1.0 1.0 2.0 -7 2.5 1 1 0 0
; OUT: 1
target triple = "spirv64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %m7 = load i32, ptr addrspace(1) %in
  %second = getelementptr i32, ptr addrspace(1) %in, i64 1
  %f = load float, ptr addrspace(1) %second
  %v0 = insertelement <2 x float> poison, float %f, i32 0
  %v = insertelement <2 x float> %v0, float %f, i32 1
  %w0 = insertelement <2 x i32> poison, i32 %m7, i32 0
  %w = insertelement <2 x i32> %w0, i32 %m7, i32 1
  %r0 = call i32 @llvm.spv.sclamp.i32(i32 %m7, i32 -2, i32 9)
  %p0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store i32 %r0, ptr addrspace(1) %p0, align 4
  %r1 = call i32 @llvm.spv.uclamp.i32(i32 %m7, i32 2, i32 9)
  %p1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %r1, ptr addrspace(1) %p1, align 4
  %r2 = call float @llvm.spv.nclamp.f32(float %f, float 0.0, float 2.0)
  %p2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  store float %r2, ptr addrspace(1) %p2, align 4
  %r3 = call float @llvm.spv.saturate.f32(float %f)
  %p3 = getelementptr i32, ptr addrspace(1) %out, i64 3
  store float %r3, ptr addrspace(1) %p3, align 4
  %r4 = call float @llvm.spv.frac.f32(float %f)
  %p4 = getelementptr i32, ptr addrspace(1) %out, i64 4
  store float %r4, ptr addrspace(1) %p4, align 4
  %r5 = call float @llvm.spv.lerp.f32(float 0.0, float %f, float 0.5)
  %p5 = getelementptr i32, ptr addrspace(1) %out, i64 5
  store float %r5, ptr addrspace(1) %p5, align 4
  %r6 = call float @llvm.spv.step.f32(float 1.0, float %f)
  %p6 = getelementptr i32, ptr addrspace(1) %out, i64 6
  store float %r6, ptr addrspace(1) %p6, align 4
  %r7 = call float @llvm.spv.smoothstep.f32(float 0.0, float 5.0, float %f)
  %p7 = getelementptr i32, ptr addrspace(1) %out, i64 7
  store float %r7, ptr addrspace(1) %p7, align 4
  %r8 = call float @llvm.spv.fdot.v2f32(<2 x float> %v, <2 x float> %v)
  %p8 = getelementptr i32, ptr addrspace(1) %out, i64 8
  store float %r8, ptr addrspace(1) %p8, align 4
  %r9 = call i32 @llvm.spv.sdot.v2i32(<2 x i32> %w, <2 x i32> %w)
  %p9 = getelementptr i32, ptr addrspace(1) %out, i64 9
  store i32 %r9, ptr addrspace(1) %p9, align 4
  %r10 = call i32 @llvm.spv.dot4add.i8packed(i32 100, i32 %m7, i32 16843010)
  %p10 = getelementptr i32, ptr addrspace(1) %out, i64 10
  store i32 %r10, ptr addrspace(1) %p10, align 4
  %r11 = call i32 @llvm.spv.dot4add.u8packed(i32 100, i32 %m7, i32 1)
  %p11 = getelementptr i32, ptr addrspace(1) %out, i64 11
  store i32 %r11, ptr addrspace(1) %p11, align 4
  %r12 = call i32 @llvm.spv.sign.i32(i32 %m7)
  %p12 = getelementptr i32, ptr addrspace(1) %out, i64 12
  store i32 %r12, ptr addrspace(1) %p12, align 4
  %r13 = call i32 @llvm.spv.sign.f32(float %f)
  %p13 = getelementptr i32, ptr addrspace(1) %out, i64 13
  store i32 %r13, ptr addrspace(1) %p13, align 4
  %r14 = call i32 @llvm.spv.firstbitlow.i32(i32 40)
  %p14 = getelementptr i32, ptr addrspace(1) %out, i64 14
  store i32 %r14, ptr addrspace(1) %p14, align 4
  %r15 = call i32 @llvm.spv.firstbitlow.i32(i32 0)
  %p15 = getelementptr i32, ptr addrspace(1) %out, i64 15
  store i32 %r15, ptr addrspace(1) %p15, align 4
  %r16 = call i32 @llvm.spv.firstbituhigh.i32(i32 %m7)
  %p16 = getelementptr i32, ptr addrspace(1) %out, i64 16
  store i32 %r16, ptr addrspace(1) %p16, align 4
  %r17 = call i32 @llvm.spv.firstbitshigh.i32(i32 %m7)
  %p17 = getelementptr i32, ptr addrspace(1) %out, i64 17
  store i32 %r17, ptr addrspace(1) %p17, align 4
  %r18 = call i32 @llvm.spv.firstbitshigh.i32(i32 -1)
  %p18 = getelementptr i32, ptr addrspace(1) %out, i64 18
  store i32 %r18, ptr addrspace(1) %p18, align 4
  %r19 = call i1 @llvm.spv.all.v2i32(<2 x i32> <i32 1, i32 0>)
  %p19 = getelementptr i32, ptr addrspace(1) %out, i64 19
  %z19 = zext i1 %r19 to i32
  store i32 %z19, ptr addrspace(1) %p19
  %r20 = call i1 @llvm.spv.any.v2f32(<2 x float> %v)
  %p20 = getelementptr i32, ptr addrspace(1) %out, i64 20
  %z20 = zext i1 %r20 to i32
  store i32 %z20, ptr addrspace(1) %p20
  %r21 = call i1 @llvm.spv.isinf.f32(float %f)
  %p21 = getelementptr i32, ptr addrspace(1) %out, i64 21
  %z21 = zext i1 %r21 to i32
  store i32 %z21, ptr addrspace(1) %p21
  %r22 = call <2 x float> @llvm.spv.reflect.v2f32(<2 x float> %v, <2 x float> <float 0.0, float 1.0>)
  %p22 = getelementptr i32, ptr addrspace(1) %out, i64 22
  store <2 x float> %r22, ptr addrspace(1) %p22, align 4
  %r23 = call <2 x float> @llvm.spv.faceforward.v2f32(<2 x float> %v, <2 x float> %v, <2 x float> %v)
  %p23 = getelementptr i32, ptr addrspace(1) %out, i64 24
  store <2 x float> %r23, ptr addrspace(1) %p23, align 4
  %r24 = call <2 x float> @llvm.spv.refract.v2f32.f32(<2 x float> <float 0.0, float -1.0>, <2 x float> <float 0.0, float 1.0>, float %f)
  %p24 = getelementptr i32, ptr addrspace(1) %out, i64 26
  store <2 x float> %r24, ptr addrspace(1) %p24, align 4
  %r25 = call <2 x float> @llvm.spv.unpackhalf2x16.v2f32(i32 1073757184)
  %p25 = getelementptr i32, ptr addrspace(1) %out, i64 28
  store <2 x float> %r25, ptr addrspace(1) %p25, align 4
  %r26 = call i32 @llvm.spv.wave.reduce.sum.i32(i32 %m7)
  %p26 = getelementptr i32, ptr addrspace(1) %out, i64 30
  store i32 %r26, ptr addrspace(1) %p26, align 4
  %r27 = call float @llvm.spv.wave.reduce.max.f32(float %f)
  %p27 = getelementptr i32, ptr addrspace(1) %out, i64 31
  store float %r27, ptr addrspace(1) %p27, align 4
  %r28 = call i32 @llvm.spv.wave.active.countbits(i1 true)
  %p28 = getelementptr i32, ptr addrspace(1) %out, i64 32
  store i32 %r28, ptr addrspace(1) %p28, align 4
  %r29 = call i1 @llvm.spv.wave.is.first.lane()
  %p29 = getelementptr i32, ptr addrspace(1) %out, i64 33
  %z29 = zext i1 %r29 to i32
  store i32 %z29, ptr addrspace(1) %p29
  %r30 = call i1 @llvm.spv.wave.all(i1 false)
  %p30 = getelementptr i32, ptr addrspace(1) %out, i64 34
  %z30 = zext i1 %r30 to i32
  store i32 %z30, ptr addrspace(1) %p30
  %r31 = call i32 @llvm.spv.flattened.thread.id.in.group()
  %p31 = getelementptr i32, ptr addrspace(1) %out, i64 35
  store i32 %r31, ptr addrspace(1) %p31, align 4
  %generic = addrspacecast ptr addrspace(1) %out to ptr addrspace(4)
  %global = call ptr addrspace(1) @llvm.spv.generic.cast.to.ptr.explicit.p1(ptr addrspace(4) %generic)
  %last = getelementptr i32, ptr addrspace(1) %global, i64 36
  store i32 1, ptr addrspace(1) %last
  ret void
}
