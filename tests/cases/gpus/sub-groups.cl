// Each sub-group operation against a loop over the lanes, for any size of sub-group. The last sub-group is a partial one.
// out[0] counts the work-items, and out[1] has a bit for each check that failed somewhere.
// WRITE: --ext=+SPV_INTEL_subgroups
// WHOLE-WORK-ITEMS: 100
// WHOLE-WORK-GROUPS: 40
// WHOLE-OUT: 4000 0
// NVIDIA-TARGET: nvptx64-nvidia-nvcl
// NVIDIA-COMPILERS: clang-15 clang-19 clang-23
// NVIDIA-GPU: call i32 @llvm.nvvm.shfl.sync.idx.i32(
// AMD-TARGET: amdgcn-amd-amdhsa
// AMD-COMPILERS: clang-19 clang-23
// AMD-GPU: call i32 @llvm.amdgcn.ds.bpermute(
#define CHECK(holds) (failed |= (holds) ? 0 : 1u << __COUNTER__)

int __attribute__((overloadable)) intel_sub_group_shuffle_down(int current, int next, uint delta);

static int value(uint lane) { return (int)((lane + get_sub_group_id() + get_group_id(0)) * 2654435761u) >> 12; }
static bool takes_part(uint lane) { return lane % 3 != 0; }

kernel void test(global uint *out) {
  uint lane = get_sub_group_local_id(), size = get_sub_group_size(), width = get_max_sub_group_size(), failed = 0;
  CHECK(get_sub_group_id() * width + lane == get_local_id(0) && size == min(width, 100 - get_sub_group_id() * width));
  CHECK(get_num_sub_groups() == (100 + width - 1) / width);

  int own = value(lane), total = 0, before = 0, least = INT_MAX, cluster = 0, odd = 0, some = 0, some_before = INT_MIN;
  ulong voters = 0;
  for (uint other = 0; other < size; other++) {
    total += value(other);
    before += other < lane ? value(other) : 0;
    least = other <= lane ? min(least, value(other)) : least;
    odd += value(other) & 1;
    voters |= (ulong)(value(other) & 1) << other;
    if (takes_part(other)) {
      some += value(other);
      some_before = other < lane ? max(some_before, value(other)) : some_before;
      cluster ^= other / 4 == lane / 4 ? value(other) : 0;
    }
  }
  CHECK(sub_group_reduce_add(own) == total);
  CHECK(sub_group_scan_exclusive_add((long)own << 20) == (long)before << 20);
  CHECK(sub_group_scan_inclusive_min((float)own) == least);
  CHECK(sub_group_reduce_add((double)own) == total);
  CHECK(sub_group_broadcast(own, size - 1) == value(size - 1));
  CHECK(!sub_group_any(lane == 2) + !sub_group_all(lane < size) + !!sub_group_all(lane != 2) == 0);

  uint4 ballot = sub_group_ballot(own & 1);
  CHECK(as_ulong2(ballot).x == voters && as_ulong2(ballot).y == 0);
  CHECK(sub_group_ballot_bit_count(ballot) == odd);
  CHECK(sub_group_ballot_exclusive_scan(ballot) == popcount(voters & ((1ul << lane) - 1)));
  CHECK(!!sub_group_inverse_ballot(ballot) == (own & 1));
  CHECK(!!sub_group_ballot_bit_extract(ballot, 1) == (value(1) & 1));
  CHECK(!voters || sub_group_ballot_find_lsb(ballot) == ctz(voters));
  CHECK(as_ulong2(get_sub_group_le_mask()).x == (2ul << lane) - 1);

  CHECK(sub_group_shuffle((char)own, size - 1 - lane) == (char)value(size - 1 - lane));
  CHECK(sub_group_shuffle_xor((double)own, 1) == value(lane ^ 1));
  int up = sub_group_shuffle_up(own, 2), down = sub_group_shuffle_down(own, 1);
  CHECK((lane < 2 || up == value(lane - 2)) && (lane + 1 == size || down == value(lane + 1)));
  int next = intel_sub_group_shuffle_down(own, -own, 3);
  CHECK(size < width || next == (lane + 3 < size ? value(lane + 3) : -value(lane + 3 - size)));

  if (takes_part(lane)) {
    CHECK(sub_group_non_uniform_reduce_add(own) == some);
    CHECK(sub_group_non_uniform_scan_exclusive_max(own) == some_before);
    CHECK(sub_group_clustered_reduce_xor(own, 4) == cluster);
    CHECK(!!sub_group_elect() == (lane == 1));
    CHECK(sub_group_broadcast_first(own) == value(1));
    CHECK(!sub_group_non_uniform_all(takes_part(lane)) + !!sub_group_non_uniform_all_equal(lane) == 0);
  }
  atomic_inc(out);
  atomic_or(out + 1, failed);
}
