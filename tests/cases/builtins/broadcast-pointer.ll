; A pointer travels between work-items as its address.
; SPV: OpConvertPtrToU %ulong
; SPV: OpGroupBroadcast %ulong
; SPV: OpConvertUToPtr
; WORK-ITEMS: 2
; IN: 5 6
; OUT: 6 6
target triple = "spir64-unknown-unknown"

declare spir_func i64 @_Z12get_local_idj(i32)
declare spir_func ptr addrspace(1) @__spirv_GroupBroadcast(i32, ptr addrspace(1), i64)

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %item = call spir_func i64 @_Z12get_local_idj(i32 0)
  %own = getelementptr i32, ptr addrspace(1) %in, i64 %item
  %shared = call spir_func ptr addrspace(1) @__spirv_GroupBroadcast(i32 2, ptr addrspace(1) %own, i64 1)
  %value = load i32, ptr addrspace(1) %shared
  %to = getelementptr i32, ptr addrspace(1) %out, i64 %item
  store i32 %value, ptr addrspace(1) %to
  ret void
}
