// A trap ends the caller of a function pointer too, with or without real pointers.
// NUMBERS-IN: 1
// NUMBERS-OUT: 1 0
// POINTERS-WRITE: --ext=+SPV_INTEL_function_pointers
// POINTERS-IR: %trapped
typedef unsigned uint;
#define GLOBAL __attribute__((address_space(1)))
static void fine(void) {}
static void fails(void) { __builtin_trap(); }
static void (*const table[])(void) = {fine, fails};
__attribute__((device_kernel)) void test(GLOBAL uint *out, GLOBAL uint *in) {
  *(volatile GLOBAL uint *)out = 1;
  table[in[0]]();
  out[1] = 2;
}
