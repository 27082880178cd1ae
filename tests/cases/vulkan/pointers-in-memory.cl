// Generic pointers to all three kinds of memory lie in an array, and a list runs through private memory.
// O0-CLANG: -O0
// O2-CLANG: -O2
// VULKAN:
// IN: 0 1 2 50
// OUT: 7 8 50 6 1
struct Node { struct Node *next; uint value; };
__attribute__((noinline)) uint sum(struct Node *node) {
  uint total = 0;
  for (; node; node = node->next) total += node->value;
  return total;
}
kernel void test(global uint *out, global uint *in) {
  local uint shared;
  uint own = 7;
  shared = 8;
  uint *all[3] = {&own, &shared, in + 3};
  for (int i = 0; i < 3; i++) out[i] = *all[in[i]];
  struct Node nodes[3];
  for (int i = 0; i < 3; i++) nodes[i] = (struct Node){i < in[2] ? &nodes[i + 1] : 0, i + 1};
  out[3] = sum(nodes);
  out[4] = to_local(all[in[1]]) == &shared && !to_local(all[in[0]]) && !to_private(all[in[2]]);
}
