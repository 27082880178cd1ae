// Each release of clang has its own bitcode: typed pointers, debug calls or records, and constant expressions.
// PoCL is built on LLVM 19, and reads the module through spivot.
// COMPILERS: clang-14 clang-15 clang-19 clang-23
// RUNTIME: intel pocl-with-spivot
// IN: 2 5
// OUT: 30 7 12 6
// OPTIMISED-CLANG: -g
// PLAIN-CLANG: -O0
constant int table[2][3] = {{10, 20, 30}, {40, 50, 60}};

typedef struct {
  char tag;
  int4 lanes;
} Item;

__attribute__((noinline)) int sum(private const int *values, int count) {
  int total = 0;
  for (int i = 0; i < count; i++) total += values[i];
  return total;
}

kernel void test(global uint *out, global uint *in) {
  int values[8];
  for (int i = 0; i < 8; i++) values[i] = i + in[0] + 1;
  Item item = {1, (int4)(in[0], in[1], 0, 0)};
  out[0] = table[0][in[0]];
  out[1] = item.lanes.x + item.lanes.y;
  out[2] = sum(values, 3);
  atomic_add(&out[3], in[1] + item.tag);
}
