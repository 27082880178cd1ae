; An untyped access chain that is called by name, with and without a value that stands for its base type.
; TYPED-WRITE: --ext=+SPV_KHR_cooperative_matrix
; UNTYPED-WRITE: --ext=+SPV_KHR_cooperative_matrix,+SPV_KHR_untyped_pointers
; SPV: OpAccessChain %_ptr_Function_float
; SPV: OpInBoundsAccessChain %_ptr_Function_float
target triple = "spir64-unknown-unknown"

%matrix = type target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2)

declare spir_func ptr @__spirv_UntypedAccessChainKHR(ptr, i32)
declare spir_func ptr @__spirv_UntypedInBoundsAccessChainKHR(%matrix, ptr, i32)

define spir_kernel void @test(i32 %index) {
  %held = alloca %matrix
  %first = call spir_func ptr @__spirv_UntypedAccessChainKHR(ptr %held, i32 %index)
  store float 1.0, ptr %first
  %second = call spir_func ptr @__spirv_UntypedInBoundsAccessChainKHR(%matrix poison, ptr %held, i32 0)
  store float 2.0, ptr %second
  ret void
}
