; No driver defines an intrinsic of the back end, so no flag imports one.
; WRITE: --allow-unknown-intrinsics
; ERROR: `llvm.spv.ddx.f32` cannot be translated: it belongs to shaders
; ERROR-NOT: allow-unknown
target triple = "spirv64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, float %x) {
  %slope = call float @llvm.spv.ddx.f32(float %x)
  store float %slope, ptr addrspace(1) %out
  ret void
}
