; An import cannot be copied, so its generic pointer must be a global one.
; WRITE: --env=opencl1.2
; ERROR: a pointer into private memory that passes to or from an imported function needs the feature
target triple = "spir64-unknown-unknown"

declare spir_func void @elsewhere(ptr addrspace(4))

define spir_kernel void @test() {
  %own = alloca i32
  %generic = addrspacecast ptr %own to ptr addrspace(4)
  call spir_func void @elsewhere(ptr addrspace(4) %generic)
  ret void
}
