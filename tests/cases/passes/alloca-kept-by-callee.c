// A callee links each turn's memory into a list.
// PLAIN-ERROR: that each turn of a loop keeps, needs the extension SPV_INTEL_variable_length_array
// UNOPTIMISED-CLANG: -O0
// UNOPTIMISED-ERROR: that each turn of a loop keeps
// ARRAYS-WRITE: --ext=+SPV_INTEL_variable_length_array
// ARRAYS-SPV: OpVariableLengthArrayINTEL
typedef unsigned uint;
#define GLOBAL __attribute__((address_space(1)))
struct Node {
  struct Node *next;
  uint value;
};
static __attribute__((noinline)) void push(struct Node **list, struct Node *node, uint value) {
  *node = (struct Node){*list, value};
  *list = node;
}
__attribute__((device_kernel)) void test(GLOBAL uint *out, GLOBAL uint *in) {
  struct Node *list = 0;
  for (uint i = 0; i < in[0]; i++)
    push(&list, __builtin_alloca(sizeof *list), i);
  out[0] = list->next->value;
}
