// 8192 work-items update the same few words, and push themselves on a list without a lock. The last one to finish
// walks the list, which it sees only if releasing and acquiring work across work-groups.
// CLANG: -D__opencl_c_ext_fp32_global_atomic_add -D__opencl_c_ext_fp32_local_atomic_add -D__opencl_c_ext_fp64_global_atomic_add
// CLANG: -D__opencl_c_ext_fp32_global_atomic_min_max -Dcl_ext_float_atomics
// WORK-ITEMS: 128
// WORK-GROUPS: 64
// OUT: 33550336 8191 -8191 8192 0 8192 8192.0 8191.0 0 0x40b00000 8192.0 8192 33550336 8192
// NATIVE-WRITE: --ext=+SPV_EXT_shader_atomic_float_add,+SPV_EXT_shader_atomic_float_min_max
// NATIVE-SPV: OpAtomicFAddEXT
// EMULATED-SPV-NOT: OpAtomicFAddEXT
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#define ITEMS 8192
#define RELAXED memory_order_relaxed

struct Results {
  atomic_uint sum;
  atomic_int most, least;
  atomic_uint by_exchange;
  atomic_ulong wide;
  atomic_float ones, largest;
  atomic_double halves;
  atomic_float from_groups;
  uint list_length, list_sum;
  atomic_uint finished;
};

global struct Node {
  uint next, payload;
} nodes[ITEMS + 1];
global atomic_uint head;

kernel void test(global struct Results *out) {
  int id = get_global_id(0);
  atomic_fetch_add_explicit(&out->sum, id, RELAXED);
  atomic_fetch_max_explicit(&out->most, id, RELAXED);
  atomic_fetch_min_explicit(&out->least, -id, RELAXED);
  for (uint seen = 0; !atomic_compare_exchange_weak_explicit(&out->by_exchange, &seen, seen + 1, RELAXED, RELAXED);)
    ;
  atomic_fetch_add_explicit(&out->wide, 1ul << 32, RELAXED);
  atomic_fetch_add_explicit(&out->ones, 1.0f, RELAXED);
  atomic_fetch_max_explicit(&out->largest, (float)id, RELAXED);
  atomic_fetch_add_explicit(&out->halves, 0.5, RELAXED);

  local atomic_float in_group;
  if (get_local_id(0) == 0)
    atomic_init(&in_group, 0);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_fetch_add_explicit(&in_group, 1.0f, RELAXED, memory_scope_work_group);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0)
    atomic_fetch_add_explicit(&out->from_groups, atomic_load_explicit(&in_group, RELAXED), RELAXED);

  nodes[id + 1].payload = id;
  uint first = atomic_load_explicit(&head, RELAXED);
  do
    nodes[id + 1].next = first;
  while (!atomic_compare_exchange_weak_explicit(&head, &first, id + 1, memory_order_release, RELAXED));

  if (atomic_fetch_add_explicit(&out->finished, 1, memory_order_acq_rel) == ITEMS - 1)
    for (uint at = atomic_load_explicit(&head, memory_order_acquire); at && out->list_length <= ITEMS; at = nodes[at].next)
      out->list_length++, out->list_sum += nodes[at].payload;
}
