// Intel's GPU compiler casts only pointers to bytes.
// SPV: OpGenericCastToPtrExplicit %_ptr_CrossWorkgroup_uchar
// OUT: 7
// CLANG: -O0
kernel void test(global uint *out) {
  uint *generic_out = out;
  *to_global(generic_out) = 7;
}
