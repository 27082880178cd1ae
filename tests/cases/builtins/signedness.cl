// The mangled name picks the signed or unsigned instruction, and a scalar bound is spread over the lanes.
// SPIRV-READ: --builtins=spirv
// CL20-READ: --builtins=cl2.0
// CL12-READ: --builtins=cl1.2 --mangling=named
// PLAIN-READ: --builtins=cl2.0 --mangling=none
// SPV-DAG: s_max
// SPV-DAG: u_max
// SPV-DAG: u_clamp
// SPIRV-IR: @_Z17__spirv_ocl_u_maxjj(
// CL20-IR: @_Z3maxjj(
// CL20-IR: @_Z5clampDv2_jS_S_(
// CL20-IR: @_Z8upsamplest(
// PLAIN-IR: @max.ii(
// PLAIN-IR: @max.jj(
// PLAIN-IR: @clamp.Dv2_jS_S_(
// IN: -1 5 2 4
// OUT: 5 -1 4 4 0xffff0005 4 -1
kernel void test(global uint *out, global uint *in) {
  out[0] = max((int)in[0], (int)in[1]);
  out[1] = max(in[0], in[1]);
  vstore2(clamp(vload2(0, in), in[2], in[3]), 1, out);
  out[4] = upsample((short)in[0], (ushort)in[1]);
  out[5] = mul_hi(in[0], in[1]);
  out[6] = mul_hi((int)in[0], (int)in[1]);
}
