// Saturation and rounding, between every pair of kinds.
// SPIRV-READ: --builtins=spirv
// CL20-READ: --builtins=cl2.0
// CL12-READ: --builtins=cl1.2 --mangling=named
// PLAIN-READ: --builtins=cl2.0 --mangling=none
// SPV-DAG: SaturatedConversion
// SPV-DAG: FPRoundingMode RTP
// SPV-DAG: OpSatConvertSToU
// SPV-DAG: OpSatConvertUToS
// SPIRV-IR: @_Z{{[0-9]+}}__spirv_ConvertFToU_Ruchar_sat_rtef(
// CL20-IR: @_Z21convert_uchar_sat_rtef(
// CL20-IR: @_Z15convert_int_satj(
// IN: 300.5 2.5 -7 0x1000001
// OUT: 255 3 0 0x7fffffff 127 16777218.0 -7 2
kernel void test(global uint *out, global uint *in) {
  out[0] = convert_uchar_sat_rte(as_float(in[0]));
  out[1] = convert_int_rtp(as_float(in[1]));
  out[2] = convert_uint_sat((int)in[2]);
  out[3] = convert_int_sat(in[2]);
  out[4] = convert_char_sat((int)in[3]);
  out[5] = as_uint(convert_float_rtp(in[3]));
  out[6] = convert_ulong((int)in[2]) >> 32 & convert_int_sat_rte((int)in[2]);
  out[7] = convert_int_rte(as_float(in[1]));
}
