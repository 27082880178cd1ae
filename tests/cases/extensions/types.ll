; With their extensions these keep their own types.
; IN: 7 2.5
; OFF-OUT: 7 14 5.0 7
; OFF-SPV-NOT: OpExtension
; ON-WRITE: --ext=+all
; ON-SPV-DAG: OpExtension "SPV_INTEL_int4"
; ON-SPV-DAG: OpExtension "SPV_INTEL_arbitrary_precision_integers"
; ON-SPV-DAG: OpExtension "SPV_KHR_bfloat16"
; ON-SPV-DAG: OpExtension "SPV_EXT_long_vector"
; ON-SPV-DAG: OpTypeInt 4 0
; ON-SPV-DAG: OpTypeInt 13 0
; ON-SPV-DAG: OpTypeFloat 16 BFloat16KHR
; ON-SPV-DAG: OpTypeVector %uint 5
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %seven = load i32, ptr addrspace(1) %in
  %nibble = trunc i32 %seven to i4
  %from_nibble = sext i4 %nibble to i32
  store i32 %from_nibble, ptr addrspace(1) %out

  %odd = trunc i32 %seven to i13
  %twice = add i13 %odd, %odd
  %from_odd = zext i13 %twice to i32
  %out1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %from_odd, ptr addrspace(1) %out1

  %in1 = getelementptr float, ptr addrspace(1) %in, i64 1
  %real = load float, ptr addrspace(1) %in1
  %brain = fptrunc float %real to bfloat
  %sum = fadd bfloat %brain, %brain
  %from_brain = fpext bfloat %sum to float
  %out2 = getelementptr float, ptr addrspace(1) %out, i64 2
  store float %from_brain, ptr addrspace(1) %out2

  %five = insertelement <5 x i32> zeroinitializer, i32 %seven, i32 4
  %ored = or <5 x i32> %five, splat (i32 1)
  %last = extractelement <5 x i32> %ored, i32 4
  %out3 = getelementptr i32, ptr addrspace(1) %out, i64 3
  store i32 %last, ptr addrspace(1) %out3
  ret void
}
