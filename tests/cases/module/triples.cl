// Every target and level of clang gives a module that declares only what it needs.
// SPV: OpCapability Addresses
// SPV-NOT: Float64
// SPIR-CLANG: --target=spir -O0
// SPIR-SPV: OpMemoryModel Physical32 OpenCL
// SPIRV32-CLANG: --target=spirv32 -O3
// SPIRV32-SPV: OpMemoryModel Physical32 OpenCL
// SPIRV64-CLANG: --target=spirv64 -O0
// SPIRV64-SPV: OpMemoryModel Physical64 OpenCL
// SPIRV64-WORK-ITEMS: 4
// SPIRV64-IN: 1 2 3 4
// SPIRV64-OUT: 4 3 2 1

kernel void test(global uint *out, global uint *in) {
  local uint shared[4];
  size_t id = get_local_id(0);
  shared[id] = in[id];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[id] = shared[3 - id];
}
