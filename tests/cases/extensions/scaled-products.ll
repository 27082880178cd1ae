; ON-WRITE: --ext=+all
; ON-DRAFT: capability operand: 6263
; ON-SPV-DAG: OpExtension "SPV_INTEL_subgroup_matrix_multiply_accumulate_float4"
; ON-SPV-DAG: OpExtension "SPV_INTEL_subgroup_matrix_multiply_accumulate_float8"
; ON-SPV-DAG: OpExtension "SPV_INTEL_subgroup_scaled_matrix_multiply_accumulate"
; ON-SPV: OpSubgroupMatrixMultiplyAccumulateINTEL {{.*}} MatrixAPackedFloat8E4M3INTEL|MatrixBPackedFloat8E5M2INTEL
; ON-SPV: OpSubgroupScaledMatrixMultiplyAccumulateINTEL {{.*}} MatrixAPackedFloat4E2M1INTEL|MatrixBPackedFloat4E2M1INTEL|ScaleAFloat8E8M0INTEL|ScaleBFloat8E8M0INTEL
; OFF-WRITE: --ext=+SPV_INTEL_subgroup_matrix_multiply_accumulate
; OFF-ERROR: needs the extension SPV_INTEL_subgroup_matrix_multiply_accumulate_float8
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, <8 x i16> %a, <8 x i32> %b, <8 x float> %c, <2 x i8> %scale) {
  %d = call spir_func <8 x float> @intel_sub_group_e4m3_e5m2_matrix_mad_k32(<8 x i16> %a, <8 x i32> %b, <8 x float> %c)
  %e = call spir_func <8 x float> @__spirv_SubgroupScaledMatrixMultiplyAccumulateINTEL(i32 64, <8 x i16> %a, <8 x i32> %b, <8 x float> %d, <2 x i8> %scale, <2 x i8> %scale, i32 u0x3C0000)
  store <8 x float> %e, ptr addrspace(1) %out
  ret void
}

declare spir_func <8 x float> @intel_sub_group_e4m3_e5m2_matrix_mad_k32(<8 x i16>, <8 x i32>, <8 x float>)
declare spir_func <8 x float> @__spirv_SubgroupScaledMatrixMultiplyAccumulateINTEL(i32, <8 x i16>, <8 x i32>, <8 x float>, <2 x i8>, <2 x i8>, i32)
