// A feature allows its extension. Without it, plain code stands in, whatever version of SPIR-V the device reads.
// CLANG: -Dcl_khr_integer_dot_product -D__opencl_c_integer_dot_product_input_4x8bit
// PLAIN-WRITE: --env=opencl3.0 --max-version=1.6
// PLAIN-SPV-NOT: DotProduct
// NATIVE-WRITE: --env=opencl3.0 --features=+__opencl_c_integer_dot_product_input_4x8bit
// NATIVE-SPV: OpExtension "SPV_KHR_integer_dot_product"
// IN: 0x01020304
// OUT: 30
kernel void test(global uint *out, global uchar4 *in) { out[0] = dot(in[0], in[0]); }
