// A helper is copied for each space that it is called with, and so is what it calls and returns.
// WRITE: --env=opencl1.2
// PLAIN-CLANG: -O0
// OPTIMISED-CLANG: -O2
// SPV-NOT: Generic
// RUNTIME: intel pocl
// IN: 5 2
// OUT: 6 11 21 27 1 0 1 1 7 2
#define KEPT __attribute__((noinline))
static const uint cubes[] = {1, 8, 27, 64};

KEPT uint *next(uint *p) { return p + 1; }
KEPT uint bump(uint *p) { return ++*next(p); }
KEPT static uint at(const uint *table, uint index) { return table ? table[index] : 7; }
KEPT static bool is_local(uint *p) { return to_local(p) != 0; }
KEPT static bool differ(uint *p, uint *q) { return p != q; }

kernel void test(global uint *out, global uint *in) {
  local uint shared[2];
  uint own[2] = {0, 20};
  shared[1] = 10;
  out[1] = in[0];
  out[0] = bump(out);
  out[1] = bump(shared);
  out[2] = bump(own);
  out[3] = at(cubes, in[1]);
  out[4] = is_local(shared);
  out[5] = is_local(own);
  out[6] = differ(shared, own);
  out[7] = differ(out, in);
  out[8] = at(0, 1);
  out[9] = vload2(0, (const uint *)in).y;
}
