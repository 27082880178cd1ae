// A work-group reduction through local memory computes the same whichever translator writes or reads it.
// CROSS: llvm-spirv llc
// RUNTIME: intel pocl
// WORK-ITEMS: 4
// IN: 1.5 -2.0 8.0 0.25
// OUT: 11.75 4
// SPV: OpControlBarrier
// O0-CLANG: -O0
// O2-CLANG: -O2
kernel void test(global float *out, global const float *in) {
  local float partial[4];
  size_t i = get_local_id(0);
  partial[i] = fabs(in[i]);
  for (size_t step = 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < step)
      partial[i] += partial[i + step];
  }
  if (i == 0)
    out[0] = partial[0];
  atomic_inc((global int *)out + 1);
}
