// Position-independent code has tables of distances, and calls puts for a printf.
// CLANG: --target=x86_64-linux-gnu -fPIC -fhosted
// WRITE: --kernel test
// IN: 2
// OUT: 116
// PRINTS: plain
// PRINTS: 8589934592
int printf(const char *, ...);

__attribute__((noinline)) static const char *name(unsigned number) {
  switch (number) {
  case 0:
    return "zero";
  case 1:
    return "one";
  case 2:
    return "two";
  case 3:
    return "four less one";
  default:
    return "many";
  }
}

void test(unsigned *out, const unsigned *in) {
  *out = *name(*in);
  printf("plain\n");
  printf("%llu\n", (unsigned long long)*in << 32);
}
