// Intel's OpenCL C names say the constant operands. Without the extensions they are imports, which its compiler knows.
// ON-WRITE: --ext=+SPV_INTEL_2d_block_io,+SPV_INTEL_subgroup_matrix_multiply_accumulate
// ON-SPV-NOT: intel_sub_group
// ON-SPV: OpSubgroup2DBlockPrefetchINTEL %uint_1 %uint_32 %uint_8 %uint_2
// ON-SPV: OpSubgroup2DBlockLoadINTEL %uint_1 %uint_32 %uint_8 %uint_1
// ON-SPV: OpSubgroup2DBlockLoadTransformINTEL %uint_1 %uint_16 %uint_32 %uint_1
// ON-SPV: OpSubgroupMatrixMultiplyAccumulateINTEL %v8uint %uint_32 {{.*}} MatrixASignedComponentsINTEL|MatrixAPackedInt8INTEL|MatrixBPackedInt8INTEL
// ON-SPV: OpSubgroupMatrixMultiplyAccumulateINTEL %v8ushort %uint_16 {{.*}} MatrixCBFloat16INTEL|MatrixResultBFloat16INTEL|MatrixAPackedBFloat16INTEL|MatrixBPackedBFloat16INTEL
// ON-SPV: OpSubgroup2DBlockStoreINTEL %uint_4 %uint_16 %uint_8 %uint_1 {{%[0-9]+ %[0-9]+}} %uint_64 %uint_8
// OFF-SPV: LinkageAttributes "{{.*}}intel_sub_group_i8_u8_matrix_mad_k32{{.*}}" Import
#define BUILTIN __attribute__((overloadable))
BUILTIN void intel_sub_group_2d_block_prefetch_8b_8r32x2c(global void *, int, int, int, int2);
BUILTIN void intel_sub_group_2d_block_read_8b_8r32x1c(global void *, int, int, int, int2, private ushort *);
BUILTIN void intel_sub_group_2d_block_read_transform_8b_32r16x1c(global void *, int, int, int, int2, private uint *);
BUILTIN void intel_sub_group_2d_block_write_32b_8r16x1c(global void *, int, int, int, int2, private uint *);
BUILTIN int8 intel_sub_group_i8_u8_matrix_mad_k32(short8, uint8, int8);
BUILTIN short8 intel_sub_group_bf16_bf16_matrix_mad_k16(short8, int8, short8);

__attribute__((intel_reqd_sub_group_size(16))) kernel void test(global uint *out, global uchar *in, global short8 *sums) {
  short8 a;
  uint8 b;
  intel_sub_group_2d_block_prefetch_8b_8r32x2c(in, 64, 32, 64, 0);
  intel_sub_group_2d_block_read_8b_8r32x1c(in, 64, 32, 64, 0, (private ushort *)&a);
  intel_sub_group_2d_block_read_transform_8b_32r16x1c(in, 64, 32, 64, 0, (private uint *)&b);
  int8 c = intel_sub_group_i8_u8_matrix_mad_k32(a, b, 0);
  *sums = intel_sub_group_bf16_bf16_matrix_mad_k16(a, c, *sums);
  intel_sub_group_2d_block_write_32b_8r16x1c(out, 64, 8, 64, 0, (private uint *)&c);
}
