; A cast of a null pointer is folded, since Mesa misreads it.
; SPV-NOT: GenericPointer
; IN: 0
; OUT: 1
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %own = alloca i32
  %word = load i32, ptr addrspace(1) %in
  %is_set = icmp ne i32 %word, 0
  %either = select i1 %is_set, ptr %own, ptr addrspacecast (ptr addrspace(4) null to ptr)
  %is_null = icmp eq ptr %either, null
  %number = zext i1 %is_null to i32
  store i32 %number, ptr addrspace(1) %out
  ret void
}
