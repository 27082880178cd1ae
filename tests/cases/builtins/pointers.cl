// Each pointer operand points to what its instruction wants, whatever the program uses it as.
// SPIRV-READ: --builtins=spirv
// CL20-READ: --builtins=cl2.0
// CL12-READ: --builtins=cl1.2 --mangling=named
// PLAIN-READ: --builtins=cl2.0 --mangling=none
// SPV: frexp
// SPV: vstore_halfn_r {{.*}} RTP
// SPV: OpGroupAsyncCopy
// CL20-IR: @_Z16vstore_half2_rtpDv2_fmPU3AS4Dh(
// CL20-IR: @_Z21async_work_group_copyPU3AS3Dv2_iPU3AS1KS_m9ocl_event(
// CL12-IR: @_Z29async_work_group_strided_copyPU8CLglobaliPU7CLlocalKimm9ocl_event(
// IN: 12.0 1.0001
// OUT: 0.75 4 0x3c014a00 12.0 12.0 0 1.0001
kernel void test(global uint *out, global uint *in) {
  local uint2 shared[1];
  global float *numbers = (global float *)in;
  int exponent;
  out[0] = as_uint(frexp(numbers[0], &exponent));
  out[1] = exponent;
  vstore_half2_rtp(vload2(0, numbers), 2, (global half *)out);
  out[3] = as_uint(vload_half(4, (global half *)out));
  out[5] = 0;
  prefetch(numbers, 2);
  event_t event = async_work_group_copy(shared, (global uint2 *)in, 1, 0);
  wait_group_events(1, &event);
  event = async_work_group_strided_copy(out + 4, (local uint *)shared, 2, 2, 0);
  wait_group_events(1, &event);
}
