// A generic pointer keeps its value when it is copied by bytes, or passes as a number.
// CLANG: -O0
// WRITE: --env opencl1.2
// IN: 4 8
// OUT: 8 4
struct View { uint *data; uint length; };

static void copy(uchar *to, const uchar *from, uint count) {
  for (uint i = 0; i < count; i++) to[i] = from[i];
}

static ulong hide(uint *pointer) { return (ulong)pointer; }

kernel void test(global uint *out, global uint *in) {
  struct View view = {in, 2}, other;
  copy((uchar *)&other, (uchar *)&view, sizeof view);
  out[0] = other.data[1];
  out[1] = *(uint *)hide(in);
}
