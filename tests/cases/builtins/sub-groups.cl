// Intel's sub-group functions and rotations compute the same as instructions and without them.
// CLANG: -include opencl-c.h
// NATIVE-WRITE: --ext=+SPV_INTEL_subgroups
// NATIVE-READ: --builtins=cl2.0
// NATIVE-SPV: OpExtension "SPV_INTEL_subgroups"
// NATIVE-SPV: OpSubgroupShuffleDownINTEL
// NATIVE-IR: @_Z27intel_sub_group_block_read2PU3AS1Kj(
// EMULATED-SPV-NOT: OpSubgroup{{.*}}INTEL
// REFUSED: the kernel requires sub-groups of 4
// UNSHADED: needs the feature subgroupSizeControl
// WORK-ITEMS: 4
// IN: 10 11 12 13 20 21 22 23
// OUT: 12 13 20 21 13 20 21 22 11 10 13 12 11 12 13 10 21 20 23 22 46 46 46 46
__attribute__((intel_reqd_sub_group_size(4))) kernel void test(global uint *out, global uint *in) {
  uint2 own = intel_sub_group_block_read2(in);
  uint2 moved = {intel_sub_group_shuffle_down(own.x, own.y, 2), intel_sub_group_shuffle_up(own.x, own.y, 1)};
  intel_sub_group_block_write2(out, moved);
  uint lane = get_sub_group_local_id();
  out[8 + lane] = intel_sub_group_shuffle_xor(own, 1).x;
  out[12 + lane] = sub_group_rotate(own.x, 1);
  out[16 + lane] = sub_group_clustered_rotate(own.y, 1, 2);
  out[20 + lane] = sub_group_reduce_add(own.x);
}
