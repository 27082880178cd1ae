; What SYCL's joint_matrix adds to cooperative matrices.
; ON-WRITE: --ext=+SPV_KHR_cooperative_matrix,+SPV_INTEL_joint_matrix
; ON-DRAFT: capability operand: 6192
; ON-SPV: OpExtension "SPV_INTEL_joint_matrix"
; ON-SPV: [[LONG:%[0-9]+]] = OpTypeInt 64
; ON-SPV: OpCooperativeMatrixPrefetchINTEL
; ON-SPV: OpCooperativeMatrixLoadCheckedINTEL
; ON-SPV: OpCooperativeMatrixLoadOffsetINTEL
; ON-SPV: OpCooperativeMatrixConstructCheckedINTEL
; ON-SPV: OpCooperativeMatrixMulAddKHR {{.*}} MatrixAAndBBFloat16ComponentsINTEL
; ON-SPV: OpCooperativeMatrixLengthKHR [[LONG]]
; ON-SPV: OpJointMatrixGetElementCoordINTEL
; ON-SPV: OpCooperativeMatrixStoreCheckedINTEL
; ON-SPV: OpCooperativeMatrixStoreOffsetINTEL
; ON-IR: call {{.*}}__spirv_CooperativeMatrixMulAddKHR{{.*}} i32 64)
; ON-IR: call {{.*}} i64 {{.*}}__spirv_CooperativeMatrixLengthKHR
; ON-IR: call {{.*}}__spirv_JointMatrixGetElementCoordINTEL
; OFF-WRITE: --ext=+SPV_KHR_cooperative_matrix
; OFF-ERROR: __spirv_CooperativeMatrixLoadCheckedINTEL` needs the extension SPV_INTEL_joint_matrix
target triple = "spir64-unknown-unknown"

%a = type target("spirv.CooperativeMatrixKHR", i16, 3, 8, 16, 0)
%b = type target("spirv.CooperativeMatrixKHR", i16, 3, 16, 16, 1)
%c = type target("spirv.CooperativeMatrixKHR", float, 3, 8, 16, 2)

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in, ptr addrspace(1) %place) {
  call spir_func void @_Z38__spirv_CooperativeMatrixPrefetchINTELPU3AS1sjjjim(ptr addrspace(1) %in, i32 8, i32 16, i32 0, i32 0, i64 16)
  %a = call spir_func %a @__spirv_CooperativeMatrixLoadCheckedINTEL(ptr addrspace(1) %in, i32 0, i32 0, i32 0, i32 7, i32 15, i64 16, i32 0)
  %b = call spir_func %b @__spirv_CooperativeMatrixLoadOffsetINTEL(ptr addrspace(1) %in, i32 8, i32 0, i32 2, i64 32, i32 0)
  %c = call spir_func %c @__spirv_CooperativeMatrixConstructCheckedINTEL(i32 0, i32 0, i32 7, i32 15, float 1.0)
  %d = call spir_func %c @__spirv_CooperativeMatrixMulAddKHR(%a %a, %b %b, %c %c, i64 64)
  %length = call spir_func i64 @__spirv_CooperativeMatrixLengthKHR(%c %d)
  %last = sub i64 %length, 1
  %where = call spir_func <2 x i32> @__spirv_JointMatrixGetElementCoordINTEL(%c %d, i64 %last)
  store <2 x i32> %where, ptr addrspace(1) %place
  call spir_func void @__spirv_CooperativeMatrixStoreCheckedINTEL(ptr addrspace(1) %out, i32 0, i32 0, %c %d, i32 0, i32 7, i32 15, i64 16, i32 0)
  call spir_func void @__spirv_CooperativeMatrixStoreOffsetINTEL(ptr addrspace(1) %out, i32 8, i32 0, %c %d, i32 0, i64 16, i32 0)
  ret void
}

declare spir_func void @_Z38__spirv_CooperativeMatrixPrefetchINTELPU3AS1sjjjim(ptr addrspace(1), i32, i32, i32, i32, i64)
declare spir_func %a @__spirv_CooperativeMatrixLoadCheckedINTEL(ptr addrspace(1), i32, i32, i32, i32, i32, i64, i32)
declare spir_func %b @__spirv_CooperativeMatrixLoadOffsetINTEL(ptr addrspace(1), i32, i32, i32, i64, i32)
declare spir_func %c @__spirv_CooperativeMatrixConstructCheckedINTEL(i32, i32, i32, i32, float)
declare spir_func %c @__spirv_CooperativeMatrixMulAddKHR(%a, %b, %c, i64)
declare spir_func i64 @__spirv_CooperativeMatrixLengthKHR(%c)
declare spir_func <2 x i32> @__spirv_JointMatrixGetElementCoordINTEL(%c, i64)
declare spir_func void @__spirv_CooperativeMatrixStoreCheckedINTEL(ptr addrspace(1), i32, i32, %c, i32, i32, i32, i64, i32)
declare spir_func void @__spirv_CooperativeMatrixStoreOffsetINTEL(ptr addrspace(1), i32, i32, %c, i32, i64, i32)
