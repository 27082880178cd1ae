// A constructor that is named becomes a kernel, for the host to launch.
// CLANG: -O0
// NAMED-VULKAN: --kernel start,test
// NAMED-SHADER-DAG: start()
// NAMED-SHADER-DAG: variables, offset 0, size 8, 4 bytes of data
// FORGOTTEN-VULKAN: --kernel test
// FORGOTTEN-UNSHADED: `start` is a constructor or destructor, and Vulkan runs none
static __attribute__((address_space(1))) int state;
__attribute__((constructor)) void start(void) { state = 7; }
void test(int *out) { *out = state; }
