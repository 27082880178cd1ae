// Without `.sys`, PTX's `atom` is atomic only within one GPU.
// IN: 9
// OUT: 0xFFFFFFF7 9 9 1 0
// NVIDIA-TARGET: nvptx64-nvidia-cuda
// NVIDIA-COMPILERS: clang-19
// NVIDIA-PTX: atom.sys.add.u32
// NVIDIA-PTX: atom.sys.max.u32
// NVIDIA-PTX: atom.sys.cas.b32
// NVIDIA-PTX: atom.global.or.b32
#define ALL memory_order_relaxed, memory_scope_all_svm_devices
kernel void test(global atomic_uint *out, global uint *in) {
  uint expected = 0;
  atomic_fetch_sub_explicit(out, in[0], ALL);
  atomic_fetch_max_explicit(out + 1, in[0], ALL);
  bool is_equal = atomic_compare_exchange_strong_explicit(out + 2, &expected, in[0], memory_order_relaxed, ALL);
  atomic_fetch_or_explicit(out + 3, is_equal, memory_order_relaxed, memory_scope_device);
}
