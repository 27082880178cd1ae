// Work-group operations, barriers and copies, in many groups whose size is no multiple of a sub-group's.
// out[0] counts the work-items, and out[1] has a bit for each check that failed somewhere.
// WHOLE-WORK-ITEMS: 200
// WHOLE-WORK-GROUPS: 50
// WHOLE-IN: 10 11 12 13 14 15 16 17 18
// WHOLE-OUT: 10000 0
// NVIDIA-TARGET: nvptx64-nvidia-cuda
// NVIDIA-COMPILERS: clang-15 clang-19 clang-23
// NVIDIA-GPU: call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
// AMD-TARGET: amdgcn-amd-amdhsa
// AMD-COMPILERS: clang-19 clang-23
// AMD-GPU: fence syncscope("workgroup") release
// AMD-GPU-NEXT: call void @llvm.amdgcn.s.barrier()
// AMD-GPU-NEXT: fence syncscope("workgroup") acquire
#define CHECK(holds) (failed |= (holds) ? 0 : 1u << __COUNTER__)
#define SIZE 200

static int value(uint item) { return (int)((item + get_group_id(0)) * 2654435761u) >> 12; }

kernel void test(global uint *out, global const uint *in) {
  uint item = get_local_id(0), failed = 0;
  CHECK(get_global_id(0) == get_group_id(0) * SIZE + item && get_global_linear_id() == get_global_id(0));
  CHECK(get_global_size(0) == 50 * SIZE && get_num_groups(0) == 50 && get_work_dim() == 1 && get_global_size(2) == 1);

  int own = value(item), total = 0, before = 0, most = INT_MIN;
  uint least_before = UINT_MAX;
  for (uint other = 0; other < SIZE; other++) {
    total += value(other);
    before += other < item ? value(other) : 0;
    most = other <= item ? max(most, value(other)) : most;
    least_before = other < item ? min(least_before, (uint)value(other)) : least_before;
  }
  for (int round = 0; round < 20; round++) {
    CHECK(work_group_reduce_add(own + round) == total + SIZE * round);
    CHECK(work_group_broadcast(own, 7 * round) == value(7 * round));
  }
  CHECK(work_group_scan_exclusive_add((long)own << 20) == (long)before << 20);
  CHECK(work_group_scan_inclusive_max((float)own) == most);
  CHECK(work_group_scan_exclusive_min((uint)own) == least_before);
  CHECK(!work_group_any(item == SIZE - 1) + !work_group_all(item < SIZE) + !!work_group_all(item != 150) == 0);

  local int ring[SIZE];
  int passed = own;
  for (int step = 0; step < 50; step++) {
    ring[(item + 37) % SIZE] = passed;
    barrier(CLK_LOCAL_MEM_FENCE);
    passed = ring[item];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  CHECK(passed == value((item + 50 * (SIZE - 37)) % SIZE));

  local uint every_third[3];
  event_t copied = async_work_group_strided_copy(every_third, in, 3, 3, 0);
  wait_group_events(1, &copied);
  CHECK(every_third[item % 3] == 10 + 3 * (item % 3));
  atomic_inc(out);
  atomic_or(out + 1, failed);
}
