// A variadic argument keeps its alignment, a struct is passed as a copy, and the callee may be behind a pointer.
// OPTIMISED-CLANG: -O2
// UNOPTIMISED-CLANG: -O0
// IN: 0 5
// OUT: 21 5
typedef unsigned uint;
#define GLOBAL __attribute__((address_space(1)))
struct Wide {
  _Alignas(16) uint words[5];
};
static uint sum(uint count, ...) {
  __builtin_va_list list;
  __builtin_va_start(list, count);
  uint total = __builtin_va_arg(list, uint);
  total += __builtin_va_arg(list, unsigned long);
  total += __builtin_va_arg(list, struct Wide).words[4];
  total += __builtin_va_arg(list, double);
  __builtin_va_end(list);
  return total;
}
static uint none(uint count, ...) { return count; }
static uint (*const table[])(uint, ...) = {sum, none};
__attribute__((device_kernel)) void test(GLOBAL uint *out, GLOBAL uint *in) {
  struct Wide wide = {{1, 2, 3, 4, in[1]}};
  out[0] = table[in[0]](4, 1u, 7ul, wide, 8.0);
  out[1] = wide.words[4];
}
