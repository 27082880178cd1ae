// The approximate functions, which NVIDIA's libclc has in a form that does not compile. The results are in thousandths.
// IN: 0.5 3.0
// OUT: 479 878 546 1414 1649 3162 1585 1099 477 1732
kernel void test(global int *out, global const float *in) {
  float x = in[0], y = in[1];
  float results[] = {native_sin(x),   native_cos(x),  native_tan(x), native_exp2(x),  native_exp(x),
                     native_exp10(x), native_log2(y), native_log(y), native_log10(y), native_powr((float2)y, (float2)x).y};
  for (int i = 0; i < 10; i++)
    out[i] = rint(1000 * results[i]);
}
