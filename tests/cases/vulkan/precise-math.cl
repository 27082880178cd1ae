// A precise function comes from libclc, and an approximate one needs no library.
// PRECISE-VULKAN:
// PRECISE-SHADER-NOT: OpExtInst %float {{.*}} Sin
// PRECISE-IN: 1.0e9
// PRECISE-OUT: 5458
// GIVEN-VULKAN: --libclc=missing --library=/usr/lib/clc/nvptx64--.bc
// GIVEN-IN: 1.0e9
// GIVEN-OUT: 5458
// MISSING-VULKAN: --libclc=missing
// MISSING-UNSHADED: `sin` needs libclc's precise code on Vulkan, and libclc is not installed
// MISSING-UNSHADED: in function `test`
// MISSING-UNSHADED: help: install
// RELAXED-CLANG: -cl-fast-relaxed-math
// RELAXED-VULKAN: --libclc=missing
// RELAXED-SHADER: OpExtInst %float {{.*}} Sin
kernel void test(global int *out, global float *in) { out[0] = 10000 * sin(in[0]); }
