// Beyond a depth of 32, selections follow each other and nest no further.
// CLANG: -O0
// VULKAN:
// WORK-ITEMS: 3
// IN: 0 110 500
// OUT: 0 220 256
#define TWICE(x) x x
#define MANY(x) TWICE(TWICE(TWICE(TWICE(TWICE(TWICE(TWICE(x)))))))
kernel void test(global uint *out, global uint *in) {
  uint limit = in[get_global_id(0)], depth = 0, sum = 0;
  MANY(if (depth++ < limit) { sum++;) MANY(sum++; })
  out[get_global_id(0)] = sum;
}
