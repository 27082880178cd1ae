// The approximate functions, which NVIDIA's libclc has in a form that does not compile.
// Their accuracy depends on the device, so each output says whether a result is within 0.001 of the true value.
// IN: 0.5 3.0
// OUT: 1 1 1 1 1 1 1 1 1 1
kernel void test(global int *out, global const float *in) {
  float x = in[0], y = in[1];
  float results[] = {native_sin(x),   native_cos(x),  native_tan(x), native_exp2(x),  native_exp(x),
                     native_exp10(x), native_log2(y), native_log(y), native_log10(y), native_powr((float2)y, (float2)x).y};
  float true_values[] = {0.479426f, 0.877583f, 0.546302f, 1.414214f, 1.648721f,
                         3.162278f, 1.584963f, 1.098612f, 0.477121f, 1.732051f};
  for (int i = 0; i < 10; i++)
    out[i] = fabs(results[i] - true_values[i]) < 0.001f;
}
