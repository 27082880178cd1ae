// Work-group functions.
// SPIRV-READ: --builtins=spirv
// CL20-READ: --builtins=cl2.0
// CL12-READ: --builtins=cl1.2 --mangling=named
// CL12-WARNING: OpenCL C 1.2 has no function for this
// PLAIN-READ: --builtins=cl2.0 --mangling=none
// SPV: OpGroupIAdd %uint %uint_2 Reduce
// SPV: OpGroupUMax %uint %uint_2 ExclusiveScan
// SPIRV-IR: @_Z17__spirv_GroupUMaxiij(i32 2, i32 2,
// CL20-IR: @_Z29work_group_scan_exclusive_maxj(
// CL20-IR: @_Z20work_group_broadcastimm(
// CL20-IR: @_Z14work_group_anyi(
// WORK-ITEMS: 4
// IN: 1 -2 3 4
// OUT: 6 -2 3 1 0
kernel void test(global uint *out, global uint *in) {
  uint own = in[get_local_id(0)];
  uint results[] = {work_group_reduce_add(own), work_group_scan_exclusive_max(own), work_group_broadcast(own, 2, 0),
                    work_group_any(own == 3) != 0, work_group_all(own == 3)};
  if (get_local_id(0) == 3)
    for (int index = 0; index < 5; index++) out[index] = results[index];
}
