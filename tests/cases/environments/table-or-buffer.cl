// A table that one pointer shares with a buffer must stay in global memory.
// REFUSED-WRITE: --env=opencl1.2
// REFUSED-ERROR: global or constant memory needs the feature __opencl_c_program_scope_global_variables
// ADDED-WRITE: --env=opencl3.0 --features=+__opencl_c_program_scope_global_variables
// ADDED-IN: 1 2
// ADDED-OUT: 27
static const uint cubes[] = {1, 8, 27, 64};

kernel void test(global uint *out, global uint *in) { out[0] = (in[0] ? cubes : in)[in[1]]; }
