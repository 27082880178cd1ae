// The functions of <string.h> are code in the module, since no driver has to define them.
// CLANG: --target=x86_64-linux-gnu -fno-builtin
// WRITE: --kernel test
// OLD-WRITE: --env opencl1.2
// NEW-WRITE: --env opencl2.0
// SPV-NOT: Import
// RUNTIME: intel pocl
// IN: 3 0x6c
// OUT: 5 3 1 1 0 1 2 3 1 5 3 0 8 0x006c6568 0x6c6c6568 0x6c65686f 2 0x6c6c6c6f
typedef unsigned long size_t;
size_t strlen(const char *), strnlen(const char *, size_t);
int memcmp(const void *, const void *, size_t), strcmp(const char *, const char *);
int strncmp(const char *, const char *, size_t);
char *strchr(const char *, int), *strrchr(const char *, int), *strcpy(char *, const char *);
char *strncpy(char *, const char *, size_t), *strcat(char *, const char *), *stpcpy(char *, const char *);
void *memchr(const void *, int, size_t), *memcpy(void *, const void *, size_t), *memset(void *, int, size_t);

void test(unsigned *out, const unsigned *in) {
  char word[16], part[4] = {1, 1, 1, 1}, high[2] = {(char)0xf0, 0};
  strcpy(word, "hello");
  out[0] = strlen(word);
  out[1] = strnlen(word, in[0]);
  out[2] = memcmp(high, word, 1) > 0;
  out[3] = strcmp(word, "help") < 0;
  out[4] = strncmp(word, "help", in[0]);
  out[5] = strcmp(word, "hell") > 0;
  out[6] = strchr(word, in[1]) - word;
  out[7] = strrchr(word, in[1]) - word;
  out[8] = memchr(word, 'o', in[0]) == 0;
  out[9] = strchr(word, 0) - word;
  strncpy(part, "hel", 4);
  out[10] = strlen(part);
  out[11] = memcmp(word, high, 0);
  out[12] = strlen(strcat(word, part));
  memcpy(out + 13, part, 4);
  memcpy(out + 14, word, 8);
  out[16] = stpcpy(word, "ox") - word;
  memset(word + 1, in[1], in[0]);
  memcpy(out + 17, word, 4);
}
