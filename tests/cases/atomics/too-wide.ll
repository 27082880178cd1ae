; ERROR: atomic
; ERROR: in function `swap`
target triple = "spir64-unknown-unknown"

define spir_kernel void @swap(ptr addrspace(1) %global) {
  %old = atomicrmw xchg ptr addrspace(1) %global, i128 1 monotonic
  ret void
}
