; Constructors run by priority, and in the list's order where that is equal: ((1 + 2) * 10) + 2.
; SPV: OpExecutionMode {{.*}} Initializer
; SPV-NOT: Initializer
; OUT: 32
; UNSHADED: is a constructor or destructor, and Vulkan runs none
; REFUSED: is a constructor or destructor
target triple = "spir64-unknown-unknown"

@cell = internal addrspace(1) global i32 1
@llvm.global_ctors = appending global [3 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 200, ptr @scale, ptr null },
  { i32, ptr, ptr } { i32 200, ptr @add, ptr null }, { i32, ptr, ptr } { i32 101, ptr @add, ptr null }]

define internal spir_func void @scale() {
  %old = load i32, ptr addrspace(1) @cell
  %new = mul i32 %old, 10
  store i32 %new, ptr addrspace(1) @cell
  ret void
}

define internal spir_func void @add() {
  %old = load i32, ptr addrspace(1) @cell
  %new = add i32 %old, 2
  store i32 %new, ptr addrspace(1) @cell
  ret void
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %value = load i32, ptr addrspace(1) @cell
  store i32 %value, ptr addrspace(1) %out
  ret void
}
