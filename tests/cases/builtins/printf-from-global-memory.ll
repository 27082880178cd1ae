; HIP and SYCL keep their strings in global memory.
; COPIED-SPV-NOT: OpExtension
; COPIED-PRINTS: seven=7
; RELAXED-WRITE: --ext=+SPV_EXT_relaxed_printf_string_address_space
; RELAXED-SPV: OpExtension "SPV_EXT_relaxed_printf_string_address_space"
; RELAXED-SPV-NOT: UniformConstant
target triple = "spir64-unknown-unknown"

@format = private addrspace(1) constant [7 x i8] c"%s=%d\0A\00"
@word = private addrspace(1) constant [6 x i8] c"seven\00"

declare spir_func i32 @printf(ptr addrspace(4), ...)

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %count = call spir_func i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) addrspacecast (ptr addrspace(1) @format to ptr addrspace(4)), ptr addrspace(4) addrspacecast (ptr addrspace(1) @word to ptr addrspace(4)), i32 7)
  ret void
}
