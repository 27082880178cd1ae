; A variable in address space 0 is put in global memory, and may still share a pointer with an alloca.
; IN: 1
; OUT: 42 8
target triple = "spir64-unknown-unknown"

@counter = internal global i32 41

define internal spir_func void @bump(ptr %number) noinline {
  %old = load i32, ptr %number
  %new = add i32 %old, 1
  store i32 %new, ptr %number
  ret void
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %flag = load i32, ptr addrspace(1) %in, align 4
  %local = alloca i32
  store i32 7, ptr %local
  %wanted = icmp ne i32 %flag, 0
  %either = select i1 %wanted, ptr @counter, ptr %local
  call spir_func void @bump(ptr %either)
  call spir_func void @bump(ptr %local)
  %a = load i32, ptr @counter
  %b = load i32, ptr %local
  store i32 %a, ptr addrspace(1) %out, align 4
  %out1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %b, ptr addrspace(1) %out1, align 4
  ret void
}
