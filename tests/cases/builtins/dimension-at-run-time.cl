// No vector is indexed beyond its end, even where the result would go unused.
// SPV: [[INDEX:%[0-9]+]] = OpSelect %uint
// SPV-NEXT: OpVectorExtractDynamic %ulong {{%[0-9]+}} [[INDEX]]
// IN: 0 70000
// WORK-ITEMS: 2
// OUT: 2 1
kernel void test(global uint *out, global uint *in) {
  out[0] = get_global_size(in[0]);
  out[1] = get_global_size(in[1]);
}
