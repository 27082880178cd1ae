; Lengths that SPIR-V lacks are arrays, and one lane is a scalar.
; SPV-NOT: OpTypeVector %uint {{[157]}}
; IN: 1 2 3 4 5 6 7 3
; OUT: 49 1 81 100 4 4 0x41100000
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %seven = load <7 x i32>, ptr addrspace(1) %in, align 4
  %index.at = getelementptr i32, ptr addrspace(1) %in, i64 7
  %index = load i32, ptr addrspace(1) %index.at, align 4
  %five = shufflevector <7 x i32> %seven, <7 x i32> splat (i32 9), <5 x i32> <i32 6, i32 0, i32 7, i32 2, i32 1>
  %squares = mul <5 x i32> %five, %five
  %replaced = insertelement <5 x i32> %squares, i32 100, i32 %index
  store <5 x i32> %replaced, ptr addrspace(1) %out, align 4
  %picked = extractelement <7 x i32> %seven, i32 %index
  %out5 = getelementptr i32, ptr addrspace(1) %out, i64 5
  store i32 %picked, ptr addrspace(1) %out5, align 4
  %one = shufflevector <5 x i32> %five, <5 x i32> poison, <1 x i32> <i32 2>
  %real = uitofp <1 x i32> %one to <1 x float>
  %out6 = getelementptr i32, ptr addrspace(1) %out, i64 6
  store <1 x float> %real, ptr addrspace(1) %out6, align 4
  ret void
}
