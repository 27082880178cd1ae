; Vectors of pointers, gathered and scattered without an extension.
; SPV-NOT: OpExtension
; IN: 3 0 2 1 10 20 30 40
; OUT: 40 10 7 20 2 4 0 1
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %order = load <4 x i32>, ptr addrspace(1) %in, align 4
  %table = getelementptr i32, ptr addrspace(1) %in, i64 4
  %sources = getelementptr i32, ptr addrspace(1) %table, <4 x i32> %order
  %mask = icmp ne <4 x i32> %order, splat (i32 2)
  %gathered = call <4 x i32> @llvm.masked.gather(<4 x ptr addrspace(1)> align 4 %sources, <4 x i1> %mask, <4 x i32> splat (i32 7))
  store <4 x i32> %gathered, ptr addrspace(1) %out, align 4
  %scratch = alloca <4 x i32>
  store <4 x i32> zeroinitializer, ptr %scratch
  %targets = getelementptr i32, ptr %scratch, <4 x i32> %order
  call void @llvm.masked.scatter(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, <4 x ptr> align 4 %targets, <4 x i1> %mask)
  %scattered = load <4 x i32>, ptr %scratch
  %out4 = getelementptr i32, ptr addrspace(1) %out, i64 4
  store <4 x i32> %scattered, ptr addrspace(1) %out4, align 4
  ret void
}
