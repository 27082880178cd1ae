// A pointer that may lead into either of two spaces needs the feature, and the error says where.
// REFUSED-WRITE: --env=opencl3.0
// REFUSED-CLANG: -g
// REFUSED-ERROR: may lead into global or local memory needs the feature __opencl_c_generic_address_space
// REFUSED-ERROR-NEXT: generic-mixed.cl:[[@LINE+12]]:{{.*}} in function `test`
// ADDED-WRITE: --features=+__opencl_c_generic_address_space --env=opencl3.0
// ADDED-SPV: OpCapability GenericPointer
// ADDED-IN: 1 2
// ADDED-OUT: 10 27
// REMOVED-WRITE: --env=opencl2.0 --features -__opencl_c_generic_address_space
// REMOVED-ERROR: which is removed from opencl2.0
static const uint cubes[] = {1, 8, 27, 64};
__attribute__((noinline)) static uint at(const uint *table, uint index) { return table[index]; }
kernel void test(global uint *out, global uint *in) {
  local uint shared[1];
  shared[0] = 10;
  out[0] = at(in[0] ? (uint *)shared : (uint *)in, 0);
  out[1] = at(cubes, in[1]);
}
