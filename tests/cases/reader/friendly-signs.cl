// Offsets, counts, masks and ids are unsigned and sources are const, as in every library of `__spirv_*` functions.
// WRITE: --ext=+SPV_INTEL_subgroups,+SPV_KHR_integer_dot_product
// IR-DAG: @_Z22__spirv_GroupAsyncCopyiPU3AS3iPU3AS1KimmP13__spirv_Event(
// IR-DAG: @_Z24__spirv_ocl_vloadn_Rint2mPU3AS4Kii(
// IR-DAG: @_Z19__spirv_ocl_shuffleDv2_iDv2_j(
// IR-DAG: @_Z19__spirv_ocl_vstorenDv2_imPU3AS4i(
// IR-DAG: @_Z15__spirv_ocl_nanm(
// IR-DAG: @_Z22__spirv_ocl_s_upsamplech(
// IR-DAG: @_Z22__spirv_GroupBroadcastifm(
// IR-DAG: @_Z20__spirv_ocl_prefetchPU3AS1Kim(
// IR-DAG: @_Z35__spirv_SubgroupBlockReadINTEL_RintPU3AS1Kj(
uint __attribute__((overloadable)) intel_sub_group_block_read(const global uint *);
kernel void test(global uint *words, global double *doubles, local uint *tile, float x, ulong n) {
  async_work_group_copy(tile, words, n, 0);
  uint2 pair = vload2(n, words);
  vstore2(shuffle(pair, pair), n, words);
  doubles[0] = nan((ulong)n);
  doubles[1] = upsample((char)n, (uchar)x);
  doubles[2] = work_group_broadcast(x, n);
  prefetch(words, n);
  doubles[3] = intel_sub_group_block_read(words);
}
