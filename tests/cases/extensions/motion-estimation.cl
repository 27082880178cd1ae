// CLANG: -Xclang -cl-ext=+cl_intel_device_side_avc_motion_estimation -cl-no-stdinc -include opencl-c.h
// ON-WRITE: --ext=+SPV_INTEL_device_side_avc_motion_estimation
// ON-SPV: OpExtension "SPV_INTEL_device_side_avc_motion_estimation"
// ON-SPV: OpSubgroupAvcImeInitializeINTEL
// ON-SPV: OpSubgroupAvcImeConvertToMcePayloadINTEL
// ON-SPV: OpSubgroupAvcMceSetAcOnlyHaarINTEL
// ON-SPV: OpVmeImageINTEL
// ON-SPV: OpSubgroupAvcImeEvaluateWithSingleReferenceINTEL
// ON-VALIDATOR: {{TypeAvc.*|TypeVme.*}} must appear in a block
// OFF-ERROR: needs the extension SPV_INTEL_device_side_avc_motion_estimation
#pragma OPENCL EXTENSION cl_intel_device_side_avc_motion_estimation : enable

kernel void test(global uint *out, read_only image2d_t source, read_only image2d_t reference, sampler_t sampler) {
  intel_sub_group_avc_ime_payload_t payload = intel_sub_group_avc_ime_initialize((ushort2)0, 0, 0);
  payload = intel_sub_group_avc_ime_set_ac_only_haar(payload);
  intel_sub_group_avc_ime_result_t result =
      intel_sub_group_avc_ime_evaluate_with_single_reference(source, reference, sampler, payload);
  *out = intel_sub_group_avc_ime_get_best_inter_distortion(result);
}
