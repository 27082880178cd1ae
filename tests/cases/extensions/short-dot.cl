// EMULATED-IN: 0xfffe0003 0x0005ffff 0x7fffffff
// EMULATED-OUT: -13 524275 0x7fffffff
// NATIVE-WRITE: --ext=+SPV_KHR_integer_dot_product
// NATIVE-SPV: OpCapability DotProductInputAll
// NATIVE-SPV: OpSDot
// NATIVE-SPV: OpUDot
// NATIVE-SPV: OpSUDotAccSat
// EMULATED-WRITE: --max-version 1.2
// EMULATED-SPV-NOT: Dot
int __attribute__((overloadable)) dot(short2, short2);
uint __attribute__((overloadable)) dot(ushort2, ushort2);
int __attribute__((overloadable)) dot_acc_sat(short2, ushort2, int);

kernel void test(global uint *out, global uint *in) {
  out[0] = dot(as_short2(in[0]), as_short2(in[1]));
  out[1] = dot(as_ushort2(in[0]), as_ushort2(in[1]));
  out[2] = dot_acc_sat(as_short2(in[0]), as_ushort2(in[1]), (int)in[2]);
}
