// The reflection tells where each argument goes. Those that outgrow the push constants go to a uniform buffer.
// VULKAN:
// SHADER: environment: vulkan1.2
// SHADER: shaderStorageImageWriteWithoutFormat
// SHADER: draw({{.*}} [LocalSize 8 8 1]
// SHADER-NEXT: from: sampled_image, set 1, binding 0
// SHADER-NEXT: to: storage_image, set 1, binding 1
// SHADER-NEXT: how: sampler, set 1, binding 2
// SHADER-NEXT: tile: local, size 1, spec_id 4
// SHADER-NEXT: shift: value, offset 28, size 1
// SHADER-NEXT: channel_order, offset 24, size 4, value 0
// SHADER-NEXT: large(
// SHADER-NEXT: out: buffer, set 1, binding 0, offset 0, size 8
// SHADER-NEXT: table: value, set 1, binding 0, offset 8, size 160
// SHADER: global_offset, offset 0, size 12
// SHADER-NEXT: printf_buffer, offset 16, size 8
// SHADER-NEXT: literal_sampler, set 0, binding 0, value 18
// SHADER: OpString "%d %s"
// CLANG: -cl-kernel-arg-info
constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
kernel __attribute__((reqd_work_group_size(8, 8, 1))) void draw(read_only image2d_t from, write_only image2d_t to,
                                                                sampler_t how, local float4 *tile, char shift) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  tile[at.x] = shift ? read_imagef(from, how, convert_float2(at)) : read_imagef(from, nearest, convert_float2(at));
  write_imagef(to, at, tile[shift] + get_image_channel_order(from));
}
struct Table { int items[40]; };
kernel void large(global int *out, struct Table table) { *out = printf("%d %s", table.items[*out], "left"); }
