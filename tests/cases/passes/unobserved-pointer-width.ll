; A data layout's pointer width is overruled where nothing can tell, here because no pointer is in memory.
; SPV: OpMemoryModel Physical64
; IN: 1 2
; OUT: 2
target datalayout = "e-p:32:32-i64:64"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %second = getelementptr i32, ptr addrspace(1) %in, i32 1
  %value = load i32, ptr addrspace(1) %second
  store i32 %value, ptr addrspace(1) %out
  ret void
}
