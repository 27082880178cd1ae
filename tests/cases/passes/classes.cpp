// C++ as people compile it: type information, a pure virtual function, and a choice between two objects.
// PLAIN-SPV-NOT: Import
// UNOPTIMISED-CLANG: -O0
// LEAST-WRITE: --env opencl3.0
// OLDEST-CLANG: -O0
// OLDEST-WRITE: --env opencl1.2
// IN: 1 6
// OUT: 36 12
typedef unsigned uint;
#define GLOBAL __attribute__((address_space(1)))
struct Shape {
  virtual uint area(uint side) const = 0;
};
struct Square : Shape {
  uint area(uint side) const override { return side * side; }
};
struct Strip : Shape {
  uint area(uint side) const override { return 2 * side; }
};
extern "C" __attribute__((device_kernel)) void test(GLOBAL uint *out, GLOBAL uint *in) {
  Square square;
  Strip strip;
  for (uint i = 0; i < 2; i++) {
    const Shape *shape = &strip;
    if (in[0] != i)
      shape = &square;
    out[i] = shape->area(in[1]);
  }
}
