; The one constant of the type `token`.
; WRITE: --ext=+SPV_INTEL_token_type --allow-unknown-intrinsics
; DRAFT: apability
; IR: call {{.*}}@llvm.example.sink(token none)
target triple = "spir64-unknown-unknown"

declare void @llvm.example.sink(token)

define spir_kernel void @test() {
  call void @llvm.example.sink(token none)
  ret void
}
