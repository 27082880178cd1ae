// Nothing unwinds. A throw ends the work-item.
// CLANG: --target=x86_64-linux-gnu
// WRITE: --kernel test
// UNKEPT: exceptions
// IN: 5 50
// OUT: 6 0
struct Guard {
  unsigned *to;
  ~Guard() { *to += 100; }
};

__attribute__((noinline)) static unsigned next(unsigned x) {
  if (x > 9)
    throw x;
  return x + 1;
}

extern "C" void test(unsigned *out, const unsigned *in) {
  Guard guard{out};
  out[0] = next(in[0]);
  out[1] = next(in[1]);
}
