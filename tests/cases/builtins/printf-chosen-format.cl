// Each literal gets a call of its own, whether a select, a variable or a table chooses it.
// SPV-COUNT-5: OpExtInst {{.*}} printf
// IN: 1
// PRINTS: yes 1
// PRINTS: second
// RUNTIME: intel pocl
// UNOPTIMISED-CLANG: -O0
// OPTIMISED-CLANG: -O2
constant char *constant const names[] = {"first %d\n", "second %d\n", "third %d\n"};

kernel void test(global uint *out, global uint *in) {
  constant char *format = in[0] ? "yes %d\n" : "no %d\n";
  printf(format, in[0]);
  out[0] = printf(names[in[0]], 0);
}
