// A dimension beyond the third has the size 1 and the index 0, whether it is a constant or not.
// SPIRV-READ: --builtins=spirv
// CL20-READ: --builtins=cl2.0
// PLAIN-READ: --builtins=cl2.0 --mangling=none
// SPIRV-IR: @_Z28__spirv_BuiltInWorkgroupSizei(i32 0)
// CL20-IR: @_Z14get_local_sizej(i32 0)
// PLAIN-IR: @get_local_size(i32 0)
// GLOBAL-READ: --builtin-globals
// GLOBAL-IR: @__spirv_BuiltInWorkgroupSize =
// WORK-ITEMS: 4
// IN: 0 7
// OUT: 4 4 1 1 0 1 3
kernel void test(global uint *out, global uint *in) {
  if (get_global_id(0) != 3) return;
  out[0] = get_local_size(0);
  out[1] = get_local_size(in[0]);
  out[2] = get_local_size(in[1]);
  out[3] = get_num_groups(5);
  out[4] = get_local_id(in[1]);
  out[5] = get_work_dim();
  out[6] = get_local_linear_id();
}
