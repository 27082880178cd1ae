// Only a failed exchange writes to `expected`, which may be shared with others, or be the object itself.
// IN: 5 0
// OUT: 9 1 9 0
kernel void test(global uint *out, global uint *in) {
  out[0] = in[0];
  out[1] = atomic_compare_exchange_strong((global atomic_uint *)out, out + in[1], 9u);
  out[2] = 4;
  out[3] = atomic_compare_exchange_strong((global atomic_uint *)out, out + 2 + in[1], 7u);
}
