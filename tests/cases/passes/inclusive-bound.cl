// With AVX2, Intel's runtime would run this loop 16 times if its bound stayed `<=` and nothing said `nsw`.
// CLANG: -O0
// PLAIN-PASS: loop-bounds
// PLAIN-AFTER: icmp eq i32 {{.*}}, 2147483647
// PLAIN-AFTER-NOT: icmp sle
// HINTED-WRITE: --keep-hints
// HINTED-SPV: OpSLessThanEqual
// IN: 9
// OUT: 0 1 2 3 4 5 6 7 8 9 0 0 0 0 0 0
kernel void test(global int *out, global int *in) {
  int last = in[0];
  for (int i = 0; i <= last; i++) out[i] = i;
}
