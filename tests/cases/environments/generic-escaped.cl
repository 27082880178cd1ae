// A private pointer that passes through global memory is never taken for a global one.
// WRITE: --env=opencl1.2
// ERROR: may lead into private or global memory needs the feature __opencl_c_generic_address_space
kernel void test(global uint *out, volatile global ulong *in) {
  uint own = 9;
  in[0] = (ulong)(uint *)&own;
  out[0] = *(uint *)in[0];
}
