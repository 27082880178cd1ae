; An ordered float sum keeps its order: the 1 is lost before the large values cancel.
; IN: 3 -7 12 5 9  1.0 1.0e10 -1.0e10 2.0
; OUT: -11340 -7 1 0x40000000 9 5 12 -7
; OUT: 3
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %numbers = load <5 x i32>, ptr addrspace(1) %in, align 4
  %product = call i32 @llvm.vector.reduce.mul(<5 x i32> %numbers)
  store i32 %product, ptr addrspace(1) %out, align 4
  %least = call i32 @llvm.vector.reduce.smin(<5 x i32> %numbers)
  %out1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %least, ptr addrspace(1) %out1, align 4
  %negative = icmp slt <5 x i32> %numbers, zeroinitializer
  %any = call i1 @llvm.vector.reduce.or(<5 x i1> %negative)
  %any32 = zext i1 %any to i32
  %out2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  store i32 %any32, ptr addrspace(1) %out2, align 4
  %reals.at = getelementptr i32, ptr addrspace(1) %in, i64 5
  %reals = load <4 x float>, ptr addrspace(1) %reals.at, align 4
  %sum = call float @llvm.vector.reduce.fadd(float 0.0, <4 x float> %reals)
  %out3 = getelementptr i32, ptr addrspace(1) %out, i64 3
  store float %sum, ptr addrspace(1) %out3, align 4
  %reversed = call <5 x i32> @llvm.vector.reverse(<5 x i32> %numbers)
  %out4 = getelementptr i32, ptr addrspace(1) %out, i64 4
  store <5 x i32> %reversed, ptr addrspace(1) %out4, align 4
  ret void
}
