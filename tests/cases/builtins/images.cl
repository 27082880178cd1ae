// Sampled, direct, multisampled and mipmapped reads, writes, and every query.
// SPIRV-READ: --builtins=spirv
// CL20-READ: --builtins=cl2.0
// CL12-READ: --builtins=cl1.2 --mangling=named
// PLAIN-READ: --builtins=cl2.0 --mangling=none
// SPV: OpConstantSampler {{.*}} Clamp 0 Linear
// SPV: OpImageSampleExplicitLod %v4uint {{.*}} Lod|ZeroExtend
// SPV: OpImageSampleExplicitLod %v4float {{.*}} Grad
// SPV: OpImageRead %v4uint {{.*}} Sample
// SPV: OpImageWrite {{.*}} ZeroExtend
// SPV: OpImageQuerySizeLod %v3uint
// SPIRV-IR: __spirv_ImageSampleExplicitLod_Ruint4PU3AS140__spirv_SampledImage__void_1_0_1_0_0_0_0Dv4_iif(
// CL20-IR: @_Z12read_imageui20ocl_image2d_array_ro11ocl_samplerDv4_i(
// CL20-IR: call spir_func float @_Z11read_imagef20ocl_image2d_depth_ro11ocl_samplerDv2_fS1_S1_(
// CL20-IR: @_Z11read_imagei19ocl_image2d_msaa_roDv2_ii(
// CL20-IR: @_Z13write_imageui14ocl_image3d_woDv4_iDv4_j(
// CL20-IR: @_Z20get_image_array_size20ocl_image2d_array_ro(
// CL20-IR-NOT: __spirv_
kernel void images(global int *out, read_only image2d_array_t layers, read_only image2d_depth_t depth,
                   read_only image2d_msaa_t samples, write_only image3d_t solid, read_only image1d_buffer_t buffer,
                   sampler_t given) {
  const sampler_t fixed = CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
  uint4 texel = read_imageui(layers, fixed, vload4(0, out));
  out[0] = read_imagef(depth, given, (float2)0.5f, (float2)1, (float2)2);
  vstore4(read_imagei(samples, (int2)1, out[1]), 1, out);
  write_imageui(solid, get_image_dim(solid), texel);
  out[8] = get_image_array_size(layers) * get_image_dim(layers).y + get_image_width(buffer) + get_image_height(depth);
  out[9] = get_image_channel_order(layers) * get_image_channel_data_type(solid) + get_image_num_samples(samples);
  out[10] = read_imagef(depth, (int2)3) + read_imagef(buffer, 2).z;
}
