; The callee changes its own copy, and gives its result through memory.
; SPV-DAG: FuncParamAttr Sret
; SPV-DAG: FuncParamAttr ByVal
; IN: 5
; OUT: 5 10
target triple = "spir64-unknown-unknown"

%pair = type { i32, i32 }

define internal spir_func void @double(ptr sret(%pair) %result, ptr byval(%pair) %copy) noinline {
  %old = load i32, ptr %copy
  %new = shl i32 %old, 1
  store volatile i32 %new, ptr %copy
  store i32 %new, ptr %result
  ret void
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %value = load i32, ptr addrspace(1) %in, align 4
  %original = alloca %pair
  %result = alloca %pair
  store i32 %value, ptr %original
  call spir_func void @double(ptr sret(%pair) %result, ptr byval(%pair) %original)
  %kept = load i32, ptr %original
  %doubled = load i32, ptr %result
  store i32 %kept, ptr addrspace(1) %out, align 4
  %out1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %doubled, ptr addrspace(1) %out1, align 4
  ret void
}
