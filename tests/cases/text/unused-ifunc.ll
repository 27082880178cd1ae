; OUT: 1
; UNKEPT: `ifunc`
target triple = "spir64-unknown-unknown"

@chosen = internal ifunc void (), ptr @choose

define internal ptr @choose() {
  ret ptr null
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  store i32 1, ptr addrspace(1) %out
  ret void
}
