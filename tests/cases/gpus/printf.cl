// RUN-IN: 200
// RUN-PRINTS: 100% -56 c8 text 1.50,-2.00 [-56,  1,  2] 858993459200
// NVIDIA-TARGET: nvptx64-nvidia-cuda
// NVIDIA-GPU: c"100%% %d %x %s %.2f,%.2f [%3d,%3d,%3d] %lld\0A\00"
// NVIDIA-GPU: call i32 @vprintf(ptr
// AMD-TARGET: amdgcn-amd-amdhsa
// AMD-GPU: call i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) @
// AMD-GPU: define weak ptr addrspace(1) @__printf_alloc(i32
kernel void test(global uint *out, global const uint *in) {
  printf("100%% %hhd %x %s %.2v2hlf [%3v3hhd] %ld\n", (char)in[0], in[0], "text", (float2)(1.5f, -2), (char3)(in[0], 1, 2),
         (long)in[0] << 32);
}
