// What Vulkan lacks, or the device, is refused with its place.
// RECURSION-CLANG: -DRECURSION -O0
// RECURSION-VULKAN:
// RECURSION-UNSHADED: recursion cannot run on Vulkan
// RECURSION-UNSHADED: in function `depth`
// PIPE-CLANG: -DPIPE
// PIPE-VULKAN:
// PIPE-UNSHADED: cannot run on Vulkan, which has no pipes
// ENQUEUE-CLANG: -DENQUEUE
// ENQUEUE-VULKAN:
// ENQUEUE-UNSHADED: cannot run on Vulkan, which has no device-side enqueue
// DOUBLE-CLANG: -DDOUBLE -g
// DOUBLE-VULKAN: --features=-shaderFloat64
// DOUBLE-UNSHADED: needs the feature shaderFloat64, which is removed from vulkan1.3
// DOUBLE-UNSHADED: refusals.cl:29:
// FOREIGN-CLANG: -DDOUBLE
// FOREIGN-VULKAN: --features=+cl_khr_fp16
// FOREIGN-UNSHADED: cl_khr_fp16 is a feature of OpenCL
// MISSPELT-CLANG: -DDOUBLE
// MISSPELT-VULKAN: --features=-shaderFlaot64
// MISSPELT-UNSHADED: the nearest name is `shaderFloat64`
#if defined RECURSION
int depth(int n) { return n ? 1 + depth(n - 1) : 0; }
kernel void test(global int *out) { *out = depth(*out); }
#elif defined PIPE
kernel void test(global int *out, read_only pipe int from) { read_pipe(from, out); }
#elif defined DOUBLE
kernel void test(global float *out) {
  *out = *out * 0.1;
}
#else
kernel void test(global int *out) {
  enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), ^{ *out = 1; });
}
#endif
