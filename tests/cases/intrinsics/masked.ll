; IN: 1 0 0 1 10 20 30 40
; OUT: 10 7 7 40 10 40 0 0
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %flags = load <4 x i32>, ptr addrspace(1) %in, align 4
  %mask = trunc <4 x i32> %flags to <4 x i1>
  %table = getelementptr i32, ptr addrspace(1) %in, i64 4
  %loaded = call <4 x i32> @llvm.masked.load(ptr addrspace(1) align 4 %table, <4 x i1> %mask, <4 x i32> splat (i32 7))
  store <4 x i32> %loaded, ptr addrspace(1) %out, align 4
  %scratch = alloca <4 x i32>
  store <4 x i32> zeroinitializer, ptr %scratch
  call void @llvm.masked.compressstore(<4 x i32> %loaded, ptr align 4 %scratch, <4 x i1> %mask)
  %packed = load <4 x i32>, ptr %scratch
  %out4 = getelementptr i32, ptr addrspace(1) %out, i64 4
  store <4 x i32> %packed, ptr addrspace(1) %out4, align 4
  ret void
}
