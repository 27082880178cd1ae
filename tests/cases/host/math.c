// libm's functions are OpenCL's, also through a pointer. Structs pass as each processor's convention splits them.
// X86-CLANG: --target=x86_64-linux-gnu
// ARM-CLANG: --target=aarch64-linux-gnu
// WINDOWS-CLANG: --target=x86_64-pc-windows-msvc -O0
// WRITE: --kernel test
// SPV-NOT: LinkageAttributes
// IN: 3 4 1
// OUT: 10 2 3 0.75 48.0 4.0 1.0 5
float hypotf(float, float), ldexpf(float, int), floorf(float), ceilf(float), frexpf(float, int *);
long lroundf(float);
double cbrt(double), nearbyint(double);
void sincosf(float, float *, float *);
int abs(int);
typedef struct {
  float x, y;
  unsigned tag;
} Point;

__attribute__((noinline)) static Point scaled(Point p, double by) { return (Point){p.x * by, p.y * by, p.tag + 1}; }

void test(unsigned *out, const unsigned *in) {
  float *reals = (float *)out, (*roundings[])(float) = {floorf, ceilf}, sine;
  Point p = scaled((Point){in[0], in[1], in[2]}, 2.0);
  out[0] = lroundf(hypotf(p.x, p.y));
  out[1] = nearbyint(cbrt(p.y));
  reals[3] = frexpf(p.x, (int *)out + 2);
  reals[4] = ldexpf(in[0], in[1]);
  reals[5] = roundings[in[2]](in[0] + 0.5f);
  sincosf(in[2] - 1, &sine, reals + 6);
  out[7] = abs(p.tag - 7);
}
