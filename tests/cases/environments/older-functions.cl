// OpenCL C 1.2's atomics, fences and barriers work in every environment.
// CLANG: -cl-std=CL1.2
// OLD-WRITE: --env=opencl1.2
// OLD-SPV: OpAtomicIIncrement %uint {{.*}} %uint_1 %uint_0
// OLD-SPV: OpMemoryBarrier %uint_2 %uint_528
// OLD-SPV: OpControlBarrier %uint_2 %uint_2 %uint_528
// OLD-SPV: OpAtomicExchange %uint
// LEAST-WRITE: --env=opencl3.0
// LEAST-SPV: OpAtomicIIncrement %uint {{.*}} %uint_2 %uint_0
// LEAST-SPV: OpMemoryBarrier %uint_2 %uint_520
// LEAST-SPV: OpControlBarrier %uint_2 %uint_2 %uint_520
// WORK-ITEMS: 4
// OUT: 4 2.5
kernel void test(global uint *out) {
  atomic_inc(out);
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  barrier(CLK_GLOBAL_MEM_FENCE);
  atomic_xchg((global float *)out + 1, 2.5f);
}
