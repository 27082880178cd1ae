; Builtin variables are inputs in whatever address space the IR has them. One whose address escapes is copied.
; SPV-DAG: OpVariable %_ptr_Input_v3ulong Input
; SPV-DAG: OpVariable %_ptr_Input_uint Input
; SPV-NOT: Import
; IR: @_Z32__spirv_BuiltInLocalInvocationIdi
; WORK-ITEMS: 3
; OUT: 1 3 5
target triple = "spir64-unknown-unknown"

@__spirv_BuiltInLocalInvocationId = external addrspace(1) constant <3 x i64>
@__spirv_BuiltInWorkDim = external addrspace(7) constant i32

define internal spir_func i64 @first(ptr addrspace(4) %vector) noinline {
  %lane = load i64, ptr addrspace(4) %vector
  ret i64 %lane
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %generic = addrspacecast ptr addrspace(1) @__spirv_BuiltInLocalInvocationId to ptr addrspace(4)
  %direct = load i64, ptr addrspace(4) %generic
  %escaped = call spir_func i64 @first(ptr addrspace(4) %generic)
  %dimensions = load i32, ptr addrspace(7) @__spirv_BuiltInWorkDim
  %twice = add i64 %direct, %escaped
  %twice32 = trunc i64 %twice to i32
  %value = add i32 %twice32, %dimensions
  %at = getelementptr i32, ptr addrspace(1) %out, i64 %direct
  store i32 %value, ptr addrspace(1) %at
  ret void
}
