// clang calls its runtime for a quotient of complex numbers, and for a product that may be infinite.
// CLANG: --target=x86_64-linux-gnu
// WRITE: --kernel test
// IN: 4.0 2.0 1.0 0x7f800000 0.0
// OUT: 3.0 -1.0 0x7f800000 0x7f800000 0.0 3.0
void test(float *out, const float *in) {
  float _Complex z = __builtin_complex(in[0], in[1]), w = __builtin_complex(in[2], in[2]);
  float _Complex huge = __builtin_complex(in[3], in[3]);
  out[0] = __real__(z / w);
  out[1] = __imag__(z / w);
  out[2] = __real__(huge * __builtin_complex(in[2], in[4]));
  out[3] = __real__(z / __builtin_complex(in[4], in[4]));
  out[4] = __real__(z / huge);
  out[5] = __real__((double _Complex)z / (double _Complex)w);
}
