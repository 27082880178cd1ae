// The names are those that clang gives for each target, also in a vocabulary that is asked for.
// CLANG: -O0
// NVIDIA-TARGET: nvptx64-nvidia-nvcl
// NVIDIA-GPU-DAG: declare <2 x float> @_Z6sincosDv2_fPS_(<2 x float>, ptr)
// NVIDIA-GPU-DAG: declare <4 x float> @_Z6vload4mPU3AS4Kf(i64, ptr addrspace(4))
// NVIDIA-GPU-DAG: declare signext i8 @_Z7add_satcc(i8 signext, i8 signext)
// AMD-TARGET: amdgcn-amd-amdhsa
// AMD-GPU-DAG: declare <2 x float> @_Z6sincosDv2_fPS_(<2 x float>, ptr)
// AMD-GPU-DAG: declare <4 x float> @_Z6vload4mPU3AS4Kf(i64, ptr addrspace(4))
// OLD-CLANG: -cl-std=CL1.2
// OLD-TARGET: amdgcn-amd-amdhsa
// OLD-GPU: declare <2 x float> @_Z6sincosDv2_fPU3AS5S_(<2 x float>, ptr addrspace(5))
// FRIENDLY-TARGET: amdgcn-amd-amdhsa --builtins=spirv
// FRIENDLY-GPU: declare <2 x float> @_Z18__spirv_ocl_sincosDv2_fPS_(<2 x float>, ptr)
// FRIENDLY-GPU: declare i64 @_Z33__spirv_BuiltInGlobalInvocationIdi(i32)
// OPENCL-TARGET: amdgcn-amd-amdhsa --builtins=cl2.0
// OPENCL-GPU: declare i64 @_Z13get_global_idj(i32)
kernel void test(global float2 *out, constant float *table, global char *bytes) {
  float2 cosine;
  out[0] = sincos(vload4(0, table).xy, &cosine) + cosine;
  bytes[get_global_id(0)] = add_sat(bytes[0], bytes[1]);
}
