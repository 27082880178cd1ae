; OpenCL allows neither booleans nor arrays as a kernel's arguments. The host passes the same bytes for what stands in.
; SPV-DAG: [[ARRAY:%.*]] = OpTypeArray %uint
; SPV-DAG: [[WRAPPED:%.*]] = OpTypeStruct [[ARRAY]]
; SPV-DAG: [[POINTER:%.*]] = OpTypePointer Function [[WRAPPED]]
; SPV: %flag = OpFunctionParameter %uchar
; SPV-NEXT: %odd = OpFunctionParameter %uint
; SPV-NEXT: %value = OpFunctionParameter [[POINTER]]
; SPV-NEXT: %copy = OpFunctionParameter [[POINTER]]
; IR: @odd_types({{.*}} i8 zeroext %flag, i32 %odd, ptr byval({{.*}}) align 4 %value, ptr byval({{.*}}) align 4 %copy)
; OUT: 16
target triple = "spir64-unknown-unknown"

define spir_kernel void @odd_types(ptr addrspace(1) %out, i1 zeroext %flag, i24 %odd, [3 x i32] %value, ptr byval([3 x i32]) %copy) {
  %wide = zext i24 %odd to i32
  %member = extractvalue [3 x i32] %value, 2
  %chosen = select i1 %flag, i32 %member, i32 0
  %first = load i32, ptr %copy
  %sum = add i32 %wide, %chosen
  %all = add i32 %sum, %first
  store i32 %all, ptr addrspace(1) %out
  ret void
}

define spir_kernel void @test(ptr addrspace(1) %out) {
  %array = alloca [3 x i32]
  store i32 10, ptr %array
  call spir_func void @odd_types(ptr addrspace(1) %out, i1 zeroext true, i24 2, [3 x i32] [i32 0, i32 0, i32 4], ptr byval([3 x i32]) %array)
  ret void
}
