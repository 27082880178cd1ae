; ON-WRITE: --ext=+SPV_KHR_cooperative_matrix
; ON-SPV: OpExtension "SPV_KHR_cooperative_matrix"
; ON-SPV: OpTypeCooperativeMatrixKHR %float %uint_3 %uint_8 %uint_8 %uint_0
; ON-SPV: OpCooperativeMatrixLoadKHR
; ON-SPV: OpCooperativeMatrixMulAddKHR
; ON-SPV: OpBitcast
; ON-SPV: OpCooperativeMatrixStoreKHR
; ON-IR: call spir_func target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2) @{{.*}}__spirv_CooperativeMatrixMulAddKHR
; OFF-ERROR: needs the extension SPV_KHR_cooperative_matrix
target triple = "spir64-unknown-unknown"

%left = type target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 0)
%right = type target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 1)
%sum = type target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2)
%bits = type target("spirv.CooperativeMatrixKHR", i32, 3, 8, 8, 2)

define spir_kernel void @test(ptr addrspace(1) %data) {
  %a = call spir_func %left @_Z32__spirv_CooperativeMatrixLoadKHRPU3AS1fil(ptr addrspace(1) %data, i32 0, i64 8)
  %b = call spir_func %right @_Z26__spirv_CompositeConstructf(float 2.0)
  %c = call spir_func %sum @_Z28__spirv_CompositeConstruct_1f(float 0.0)
  %d = call spir_func %sum @__spirv_CooperativeMatrixMulAddKHR(%left %a, %right %b, %sum %c)
  %e = call spir_func %bits @__spirv_Bitcast(%sum %d)
  call spir_func void @__spirv_CooperativeMatrixStoreKHR(ptr addrspace(1) %data, %bits %e, i32 0, i64 8)
  ret void
}

declare spir_func %left @_Z32__spirv_CooperativeMatrixLoadKHRPU3AS1fil(ptr addrspace(1), i32, i64)
declare spir_func %right @_Z26__spirv_CompositeConstructf(float)
declare spir_func %sum @_Z28__spirv_CompositeConstruct_1f(float)
declare spir_func %sum @__spirv_CooperativeMatrixMulAddKHR(%left, %right, %sum)
declare spir_func %bits @__spirv_Bitcast(%sum)
declare spir_func void @__spirv_CooperativeMatrixStoreKHR(ptr addrspace(1), %bits, i32, i64)
