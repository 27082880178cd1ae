; Explicit SIMD code gets the index of an image by a conversion that is meant for pointers.
; ON-WRITE: --ext=+SPV_INTEL_vector_compute
; ON-VALIDATOR: Expected input to be a pointer
; ON-SPV: OpConvertPtrToU %uint %picture
; ON-IR: call spir_func i32 @_Z21__spirv_ConvertPtrToU
; OFF-ERROR: the index of an image or a sampler needs the extension SPV_INTEL_vector_compute
target triple = "spir64-unknown-unknown"

declare spir_func i32 @__spirv_ConvertPtrToU(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0))

define spir_kernel void @test(ptr addrspace(1) %out, target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %picture) {
  %index = call spir_func i32 @__spirv_ConvertPtrToU(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %picture)
  store i32 %index, ptr addrspace(1) %out
  ret void
}
