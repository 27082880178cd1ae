; Two lanes name one bucket, and one is off.
; IN: 1 3 1 0  10 20 30 -2
; OUT: 10 30 30 -1
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %order = load <4 x i32>, ptr addrspace(1) %in, align 4
  %table = getelementptr i32, ptr addrspace(1) %in, i64 4
  %buckets = getelementptr i32, ptr addrspace(1) %table, <4 x i32> %order
  call void @llvm.experimental.vector.histogram.uadd.sat(<4 x ptr addrspace(1)> %buckets, i32 5, <4 x i1> <i1 true, i1 true, i1 true, i1 false>)
  %counts.at = getelementptr i32, ptr addrspace(1) %in, i64 4
  %counts = load <4 x i32>, ptr addrspace(1) %counts.at, align 4
  store <4 x i32> %counts, ptr addrspace(1) %out, align 4
  ret void
}
