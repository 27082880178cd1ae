; SYCL's way to the components of a joint matrix, which is a struct around the cooperative one.
; TYPED-WRITE: --ext=+SPV_KHR_cooperative_matrix
; UNTYPED-WRITE: --ext=+SPV_KHR_cooperative_matrix,+SPV_KHR_untyped_pointers
; SPV: [[LENGTH:%[0-9a-z_]+]] = OpCooperativeMatrixLengthKHR %uint
; SPV: OpUConvert %ulong [[LENGTH]]
; SPV: OpAccessChain %_ptr_Generic_float
; SPV: OpCompositeConstruct
; SPV: OpFMul
; SPV: OpCooperativeMatrixStoreKHR
; IR: call spir_func ptr addrspace(4) @{{.*}}__spirv_AccessChain
target triple = "spir64-unknown-unknown"

%matrix = type target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2)
%joint = type { %matrix }

define spir_kernel void @test(ptr addrspace(1) %data) {
  %joint = alloca %joint
  %generic = addrspacecast ptr %joint to ptr addrspace(4)
  %loaded = call spir_func %matrix @__spirv_CooperativeMatrixLoadKHR(ptr addrspace(1) %data, i32 0, i64 8)
  store %matrix %loaded, ptr %joint
  %length = call spir_func i64 @__spirv_CooperativeMatrixLengthKHR(%matrix %loaded)
  %last = sub i64 %length, 1
  %component = call spir_func ptr addrspace(4) @__spirv_AccessChain(ptr addrspace(4) %generic, i64 %last)
  store float 1.0, ptr addrspace(4) %component
  %changed = load %matrix, ptr %joint
  %scaled = call spir_func %matrix @__spirv_MatrixTimesScalar(%matrix %changed, float 2.0)
  call spir_func void @__spirv_CooperativeMatrixStoreKHR(ptr addrspace(1) %data, %matrix %scaled, i32 0, i64 8)
  ret void
}

declare spir_func %matrix @__spirv_CooperativeMatrixLoadKHR(ptr addrspace(1), i32, i64)
declare spir_func i64 @__spirv_CooperativeMatrixLengthKHR(%matrix)
declare spir_func ptr addrspace(4) @__spirv_AccessChain(ptr addrspace(4), i64)
declare spir_func %matrix @__spirv_MatrixTimesScalar(%matrix, float)
declare spir_func void @__spirv_CooperativeMatrixStoreKHR(ptr addrspace(1), %matrix, i32, i64)
