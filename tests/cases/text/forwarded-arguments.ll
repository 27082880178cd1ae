; A `musttail` call in a variadic function passes the further arguments on.
; IN: 40
; OUT: 49
target triple = "spir64-unknown-unknown"

define internal spir_func i32 @add_two(i32 %first, ...) {
  %list = alloca ptr
  call void @llvm.va_start.p0(ptr %list)
  %a = va_arg ptr %list, i32
  %b = va_arg ptr %list, i64
  %narrow = trunc i64 %b to i32
  %some = add i32 %first, %a
  %sum = add i32 %some, %narrow
  ret i32 %sum
}

define internal spir_func i32 @thunk(i32 %first, ...) {
  %next = add i32 %first, 1
  %sum = musttail call spir_func i32 (i32, ...) @add_two(i32 %next, ...)
  ret i32 %sum
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %x = load i32, ptr addrspace(1) %in
  %sum = call spir_func i32 (i32, ...) @thunk(i32 1, i32 %x, i64 7)
  store i32 %sum, ptr addrspace(1) %out
  ret void
}
