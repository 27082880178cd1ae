; A global that is passed by value is copied to private memory, and a private constant that meets a generic pointer
; lives in global memory.
; SPV-NOT: OpConvertUToPtr
; OUT: 6 5 8
; RUNTIME: intel pocl
target triple = "spir64-unknown-unknown"

@pair = global { i32, i32 } { i32 4, i32 5 }
@table = private constant [2 x i32] [i32 7, i32 8]

define internal spir_func i32 @bump(ptr byval({ i32, i32 }) %copy) noinline {
  %at = getelementptr i32, ptr %copy, i64 1
  %old = load i32, ptr %at
  %new = add i32 %old, 1
  store i32 %new, ptr %at
  ret i32 %new
}

define internal spir_func i32 @second(ptr addrspace(4) %p) noinline {
  %at = getelementptr i32, ptr addrspace(4) %p, i64 1
  %value = load i32, ptr addrspace(4) %at
  ret i32 %value
}

define spir_kernel void @test(ptr addrspace(1) %out) {
  %first = call spir_func i32 @bump(ptr byval({ i32, i32 }) @pair)
  %kept = load i32, ptr getelementptr (i32, ptr @pair, i64 1)
  %entry = call spir_func i32 @second(ptr addrspace(4) addrspacecast (ptr @table to ptr addrspace(4)))
  %a = insertelement <3 x i32> poison, i32 %first, i32 0
  %b = insertelement <3 x i32> %a, i32 %kept, i32 1
  %c = insertelement <3 x i32> %b, i32 %entry, i32 2
  store <3 x i32> %c, ptr addrspace(1) %out, align 4
  ret void
}
