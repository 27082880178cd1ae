; ERROR: address space 77 has no storage class
target triple = "spir64-unknown-unknown"

define spir_kernel void @strange(ptr addrspace(77) %pointer) {
  store i32 0, ptr addrspace(77) %pointer
  ret void
}
