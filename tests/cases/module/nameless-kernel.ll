; ERROR: a kernel has no name
target triple = "spir64-unknown-unknown"

define spir_kernel void @0() {
  ret void
}
