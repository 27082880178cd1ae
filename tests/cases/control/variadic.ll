; A variadic function copies its list and hands it on. `va_arg` gives the address of a struct, as clang expects.
; IN: 5
; OUT: 47 47
; RUNTIME: intel pocl
target triple = "spir64-unknown-unknown"

define internal spir_func i32 @add_up(ptr %given) noinline {
  %list = alloca ptr
  store ptr %given, ptr %list
  %first = va_arg ptr %list, i32
  %wide = va_arg ptr %list, i64
  %pair = va_arg ptr %list, ptr
  %real = va_arg ptr %list, double
  %second = trunc i64 %wide to i32
  %at = getelementptr i32, ptr %pair, i64 1
  %third = load i32, ptr %at
  %fourth = fptoui double %real to i32
  %two = add i32 %first, %second
  %three = add i32 %two, %third
  %four = add i32 %three, %fourth
  ret i32 %four
}

define internal spir_func void @twice(ptr addrspace(1) %out, ...) {
  %list = alloca ptr
  %copy = alloca ptr
  call void @llvm.va_start(ptr %list)
  call void @llvm.va_copy(ptr %copy, ptr %list)
  %original = load ptr, ptr %list
  %first = call spir_func i32 @add_up(ptr %original)
  %copied = load ptr, ptr %copy
  %second = call spir_func i32 @add_up(ptr %copied)
  call void @llvm.va_end(ptr %list)
  store i32 %first, ptr addrspace(1) %out
  %next = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %second, ptr addrspace(1) %next
  ret void
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %pair = alloca { i32, i32 }
  store { i32, i32 } { i32 1, i32 30 }, ptr %pair
  %x = load i32, ptr addrspace(1) %in
  call spir_func void (ptr addrspace(1), ...) @twice(ptr addrspace(1) %out, i32 %x, i64 7, ptr byval({ i32, i32 }) %pair, double 5.0)
  ret void
}
