// An internal variable that nothing writes is a table. One write, however far away, needs global variables.
// WRITE: --env=opencl1.2
// CLANG: -O0
// TABLE-SPV: %cubes = OpVariable {{.*}} UniformConstant
// TABLE-IN: 2
// TABLE-OUT: 27
// WRITTEN-CLANG: -DWRITTEN
// WRITTEN-ERROR: the variable `cubes` in global memory needs the feature __opencl_c_program_scope_global_variables
// WRITTEN-ERROR-NEXT: in function `{{.*}}test`
static uint cubes[] = {1, 8, 27, 64};

static uint at(uint *table, uint index) {
#ifdef WRITTEN
  vstore2((uint2)0, 0, table);
#endif
  return table[index];
}

kernel void test(global uint *out, global uint *in) { out[0] = at(cubes, in[0]); }
