// Only the extension for writing promises the capability.
// READS-WRITE: --env opencl2.1 --features cl_khr_mipmap_image
// READS-SPV-NOT: OpCapability ImageMipmap
// WRITES-WRITE: --env opencl2.1 --features cl_khr_mipmap_image_writes
// WRITES-SPV: OpCapability ImageMipmap
// NEITHER-WRITE: --env opencl2.1
// NEITHER-ERROR: needs the feature cl_khr_mipmap_image,
kernel void test(global float4 *out, read_only image2d_t image, sampler_t sampler, float2 place) {
  *out = read_imagef(image, sampler, place, get_sub_group_id());
}
