// A trap ends the work-item from any depth, also where the helper is external, or a kernel itself. Others go on.
// WARNING: `checked` can trap, so it is not exported
// WORK-ITEMS: 3
// IN: 1 9 7
// OUT: 11 0 0 1 0 0 0 99 98
// RUNTIME: intel pocl
// SPV-NOT: OpUnreachable
// UNOPTIMISED-CLANG: -O0
// OPTIMISED-CLANG: -O2
#define KEPT __attribute__((noinline))

static KEPT __attribute__((noreturn)) void fail(global uint *report) { *report = 99; __builtin_trap(); }

KEPT uint checked(uint index, global uint *report) {
  if (index == 9) fail(report);
  return index + 10;
}

static KEPT uint middle(uint index, global uint *report) { return checked(index, report); }

KEPT kernel void inner(global uint *report, uint index) {
  if (index == 7) { *report = 98; __builtin_trap(); }
}

kernel void test(global uint *out, global uint *in) {
  size_t item = get_global_id(0);
  inner(out + 6 + item, in[item]);
  out[item] = middle(in[item], out + 6 + item);
  out[3 + item] = 1;
}
