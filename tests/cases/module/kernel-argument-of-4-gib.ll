; An array is passed as a copy in memory, and LLVM has no such copy of 4 GiB.
; ERROR: argument 1 of the kernel has 4 GiB or more
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, [1073741824 x i32] %value) {
  ret void
}
