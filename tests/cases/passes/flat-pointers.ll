; A front end without address spaces casts a buffer to address space 0, and passes it where an alloca goes too.
; SPV-NOT: OpGenericCastToPtr
; SPV: OpPtrCastToGeneric
; IN: 7
; OUT: 12
target triple = "spir64-unknown-unknown"

define internal spir_func i32 @get(ptr %from) noinline {
  %value = load i32, ptr %from
  ret i32 %value
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %own = alloca i32
  store i32 5, ptr %own
  %flat = addrspacecast ptr addrspace(1) %in to ptr
  %first = call spir_func i32 @get(ptr %flat)
  %second = call spir_func i32 @get(ptr %own)
  %sum = add i32 %first, %second
  store i32 %sum, ptr addrspace(1) %out
  ret void
}
