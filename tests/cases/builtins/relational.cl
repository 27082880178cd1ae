// A true scalar is 1 and a true lane is -1; any and all look at sign bits alone.
// SPIRV-READ: --builtins=spirv
// CL20-READ: --builtins=cl2.0
// CL12-READ: --builtins=cl1.2 --mangling=named
// PLAIN-READ: --builtins=cl2.0 --mangling=none
// SPV: OpIsNan %bool
// SPV: OpIsNan %v2bool
// SPIRV-IR: call spir_func <2 x i8> @_Z13__spirv_IsNanDv2_f(
// CL20-IR: call spir_func <2 x i32> @_Z5isnanDv2_f(
// IN: 0x7fc00000 -1.5 1 -2
// OUT: 1 1 -1 0 1 0 0 1 -1 0
kernel void test(global int *out, global float *in) {
  int2 numbers = as_int2(vload2(1, in));
  out[0] = isnan(in[0]);
  out[1] = signbit(in[1]);
  vstore2(isnan(vload2(0, in)), 1, out);
  out[4] = any(numbers);
  out[5] = all(numbers);
  out[6] = any(numbers.x);
  out[7] = any(isfinite(vload2(0, in)));
  vstore2(isnotequal(vload2(0, in), vload2(0, in)), 4, out);
}
