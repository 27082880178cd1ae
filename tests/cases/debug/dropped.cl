// Debug information can be left out.
// CLANG: -g
// WRITE: --debug-info=none
// SPV-NOT: {{Debug|OpLine}}
// IR-NOT: !dbg
kernel void test(global uint *out) { out[0] = 1; }
