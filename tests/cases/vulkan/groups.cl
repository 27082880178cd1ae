// Work-group functions span many sub-groups, and a scan takes more than one turn.
// VULKAN:
// SHADER: shaderMaximalReconvergence
// WORK-ITEMS: 300
// IN: 1
// OUT: 300 300 300 300 300
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
kernel void test(global atomic_uint *out, global uint *in) {
  uint id = get_local_id(0), own = id * in[0];
  atomic_fetch_add(out, work_group_reduce_add(own) == 44850);
  atomic_fetch_add(out + 1, work_group_scan_inclusive_add((ulong)own) == id * (id + 1) / 2);
  atomic_fetch_add(out + 2, work_group_scan_exclusive_max((int)own) == (id ? (int)id - 1 : INT_MIN));
  atomic_fetch_add(out + 3, work_group_broadcast(own, 277) == 277);
  atomic_fetch_add(out + 4, sub_group_reduce_add(in[0]) == get_sub_group_size());
}
