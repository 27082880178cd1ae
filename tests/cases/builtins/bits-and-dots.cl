// Bit fields and integer dot products compute the same as instructions and without them.
// NATIVE-WRITE: --ext=+SPV_KHR_bit_instructions,+SPV_KHR_integer_dot_product
// NATIVE-READ: --builtins=cl2.0
// NATIVE-SPV-DAG: OpExtension "SPV_KHR_bit_instructions"
// NATIVE-SPV-DAG: OpExtension "SPV_KHR_integer_dot_product"
// NATIVE-SPV: OpBitFieldSExtract
// NATIVE-SPV: OpSUDot
// NATIVE-IR: @_Z23bitfield_extract_signedijj(
// EMULATED-WRITE: --max-version 1.2
// EMULATED-SPV-NOT: {{OpBitField|OpBitReverse|Op[SU]+Dot}}
// EMULATED-IN: 0x80ff02f0 4 8 0 32 0x7ffffff0
// EMULATED-OUT: 0x2f -1 0 0x80ff02f0 0x80ff0080 0x80ff02f0 0x0f40ff01 16645 139013 -20475 0x7fffffff
kernel void test(global uint *out, global uint *in) {
  uint bits = in[0];
  out[0] = bitfield_extract_unsigned(bits, in[1], in[2]);
  out[1] = bitfield_extract_signed(bits, in[1], in[1]);
  out[2] = bitfield_extract_signed(bits, in[4], in[3]);
  out[3] = bitfield_extract_unsigned(bits, in[3], in[4]);
  out[4] = bitfield_insert((uint2)bits, (uint2)in[2], in[1], in[2]).y;
  out[5] = bitfield_insert(bits, in[2], in[4], in[3]);
  out[6] = bit_reverse(bits);
  out[7] = dot(as_char4(bits), as_char4(bits));
  out[8] = dot_4x8packed_uu_uint(bits, bits);
  out[9] = dot(as_uchar4(bits), as_char4(bits));
  out[10] = dot_acc_sat_4x8packed_ss_int(bits, bits, in[5]);
}
