// One kernel that forbids contraction forbids it for the module, and the other kernel still allows it when written again.
// MIXED-CLANG: -DSTRICT
// MIXED-SPV: OpExecutionMode %strict ContractionOff
// MIXED-SPV-NOT: ContractionOff
// MIXED-IR-NOT: opencl.enable.FP_CONTRACT
// ALL-IR: !opencl.enable.FP_CONTRACT
kernel void fused(global float *out) {
#pragma clang fp contract(fast)
  out[0] = out[1] * out[2] + out[3];
}

#ifdef STRICT
kernel void strict(global float *out) {
#pragma OPENCL FP_CONTRACT OFF
  out[0] = out[1] * out[2] + out[3];
}
#endif
