// The first kernel works out the addresses in initializers, and undoes no change that another work-item has made.
// VULKAN:
// WORK-GROUPS: 4
// IN: 1
// OUT: 4 392
global uint count, other;
global uint *global cursor = &count;
constant char *constant names[] = {"a", "b"};
kernel void test(global uint *out, global uint *in) {
  atomic_max(out, atomic_inc(cursor) + 1);
  atomic_add(out + 1, *names[in[0]]);
}
kernel void retarget(void) { cursor = &other; }
