// Each level uses the one below twice. Were they not shared, there would be a million instructions.
// UNPRINTED: Text spells out each use of a constant.
// SPV: Bound: {{[0-9][0-9][0-9]$}}
global int variable;

kernel void test(global ulong *out) {
  ulong x = (ulong)&variable;
#pragma unroll
  for (int i = 0; i < 20; i++) x += x ^ 0x9e3779b9;
  *out = x;
}
