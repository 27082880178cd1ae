// An exported function's generic pointers are global ones. If it cannot work with those, it is kept for this module.
// WRITE: --env=opencl1.2
// WARNING: functions that take or return pointers are not exported
// WARNING-NEXT: in function `or_default`
// SPV-NOT: LinkageAttributes "or_default"
// IN: 1
// OUT: 9
__attribute__((noinline)) uint or_default(volatile uint *given, uint use) {
  volatile uint fallback = 3;
  return *(use ? given : &fallback);
}

kernel void test(global uint *out, global uint *in) {
  volatile uint own = 9;
  out[0] = or_default(&own, in[0]);
}
