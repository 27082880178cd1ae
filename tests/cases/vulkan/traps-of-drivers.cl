// Vulkan's own instructions, or libclc's functions, give other results for each of these.
// VULKAN:
// IN: -7 3 2.5 1.0 1.0e9 0x7f800000 0 0x7f000000 1.0e10 16777217 0x7fffffff
// OUT: -1 3.0 0.0 1 1.0 1.0 16777218.0 0x7c00 1 1
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void test(global int *out, global int *in) {
  global float *x = (global float *)in, *y = (global float *)out;
  out[0] = in[0] % in[1];
  y[1] = round(x[2]);
  y[2] = (x[3] + x[4]) - x[4];
  out[3] = isnan(x[5] * x[6]);
  y[4] = x[7] / ((volatile global float *)x)[7];
  y[5] = fmod(x[8], (float)in[1]);
  y[6] = convert_float_rtp(in[9]);
  out[7] = as_ushort((half)(x[3] * DBL_MAX));
  out[8] = isinf(ldexp((double)x[4], in[10]));
  out[9] = isnan(ldexp((double)(x[5] * x[6]), in[9]));
}
