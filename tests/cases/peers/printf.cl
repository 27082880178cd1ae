// The format and each kind of argument reach the runtime, also through another translator.
// CROSS: llvm-spirv
// RUNTIME: intel pocl
// IN: -7 2.5
// PRINTS: item -7 weighs 2.50 in 1,2
kernel void test(global uint *out, global const int *in) {
  printf("%s %d weighs %.2f in %v2hld\n", "item", in[0], as_float(in[1]), (int2)(1, 2));
}
