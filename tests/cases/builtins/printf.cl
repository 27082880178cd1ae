// Formats with strings and vectors.
// SPV: OpExtInst %uint {{.*}} printf
// SPIRV-IR: __spirv_ocl_printf
// OPENCL-READ: --builtins=cl1.2
// OPENCL-IR: call spir_func i32 (ptr addrspace(2), ...) @printf(
// IN: 7 1.5
// PRINTS: seven=7 1.50 7,7
kernel void test(global uint *out, global uint *in) {
  printf("%s=%d %.2f %v2d\n", "seven", in[0], as_float(in[1]), (int2)in[0]);
}
