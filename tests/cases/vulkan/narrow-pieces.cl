// Neighbours write single bytes of one word, in local and in global memory. Without the feature, that takes atomics.
// NATIVE-VULKAN:
// NATIVE-SHADER: storageBuffer8BitAccess
// EMULATED-VULKAN: --features=-storageBuffer8BitAccess,-storageBuffer16BitAccess,-shaderInt8
// EMULATED-SHADER-NOT: BitAccess
// WORK-ITEMS: 4
// IN: 1 2 3 4
// OUT: 0x01020304 0x00070000
kernel void test(global uchar *out, global uint *in) {
  local uchar bytes[4];
  uint id = get_local_id(0);
  bytes[id] = in[id];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[id] = bytes[3 - id];
  if (id == 2) ((global ushort *)out)[3] = in[2] + in[3];
}
