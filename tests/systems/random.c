/* Rust's standard library takes its random numbers from bcryptprimitives.dll, which Wine 8 lacks. */
#include <stddef.h>

unsigned char SystemFunction036(void *buffer, unsigned long size);

__declspec(dllexport) int ProcessPrng(void *buffer, size_t size) { return SystemFunction036(buffer, size); }
