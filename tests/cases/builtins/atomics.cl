// Both generations of atomics, with constant and run-time orders and scopes.
// SPIRV-READ: --builtins=spirv
// CL20-READ: --builtins=cl2.0
// PLAIN-READ: --builtins=cl2.0 --mangling=none
// SPV: OpAtomicIIncrement
// SPV: OpAtomicUMax
// SPV: OpAtomicSMax
// SPIRV-IR: @_Z18__spirv_AtomicUMaxPU3AS1jiij(
// CL20-IR: @_Z25atomic_fetch_max_explicitPU3AS4VU7_Atomicjj12memory_order12memory_scope(
// CL20-IR: @_Z39atomic_compare_exchange_strong_explicitPU3AS4VU7_AtomiciPU3AS4ii12memory_orderS4_12memory_scope(
// IN: 5 2 3
// OUT: 1 -1 7 9 0 7 1 2.5 0 1
kernel void test(global uint *out, global uint *in) {
  global atomic_int *atoms = (global atomic_int *)out;
  for (int index = 0; index < 10; index++) out[index] = 0;
  atomic_inc(out);
  atomic_max(out + 1, -1u);
  atomic_max((global int *)out + 2, -1);
  atomic_cmpxchg(out + 2, 0, 7);
  atomic_store(atoms + 3, 3);
  atomic_fetch_add_explicit(atoms + 3, 4, in[0], in[1]);
  barrier(in[2]);
  atomic_work_item_fence(in[2], in[0], in[1]);
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  int expected = 1;
  out[4] = atomic_compare_exchange_strong(atoms + 3, &expected, 8);
  out[5] = expected;
  out[6] = atomic_compare_exchange_strong_explicit(atoms + 3, &expected, 9, memory_order_acq_rel, memory_order_acquire);
  float zero = 0;
  atomic_compare_exchange_strong((global atomic_float *)out + 7, &zero, 2.5f);
  out[8] = atomic_flag_test_and_set((global atomic_flag *)out + 9);
  out[9] = atomic_flag_test_and_set((global atomic_flag *)out + 9);
}
