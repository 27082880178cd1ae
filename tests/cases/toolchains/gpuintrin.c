// Each function of clang's <gpuintrin.h> is held against what its answer must be. The output counts the wrong ones.
// CLANG: --target=spirv64 -std=c23
// SPV-NOT: OpDecorate %__gpu
// WORK-ITEMS: 4
// WORK-GROUPS: 2
// IN: 0
// OUT: 0 8 0
#include <gpuintrin.h>

[[clang::loader_uninitialized]] static __gpu_local unsigned shared[4];

#define EXPECT(condition) wrong |= (condition) ? 0 : 1u << __COUNTER__

__gpu_kernel void test(__gpu_global unsigned *out, __gpu_global unsigned *in) {
  unsigned wrong = 0, thread = __gpu_thread_id_x(), lane = __gpu_lane_id(), lanes = __gpu_num_lanes();
  EXPECT(__gpu_num_blocks_x() == 2 && __gpu_num_blocks_y() == 1 && __gpu_num_blocks_z() == 1);
  EXPECT(__gpu_block_id_x() < 2 && __gpu_block_id_y() == 0 && __gpu_block_id_z() == 0);
  EXPECT(__gpu_num_threads_x() == 4 && __gpu_num_threads_y() == 1 && __gpu_num_threads_z() == 1);
  EXPECT(__gpu_thread_id_y() == 0 && __gpu_thread_id_z() == 0 && __gpu_thread_id(*in) == thread);
  EXPECT(__gpu_num_blocks(*in) == 2 && __gpu_num_threads(*in) == 4 && __gpu_block_id(*in) == __gpu_block_id_x());
  EXPECT(__builtin_spirv_global_invocation_id(0) == 4 * __gpu_block_id_x() + thread);
  EXPECT(__builtin_spirv_global_size(0) == 8 && __builtin_spirv_global_offset(0) == 0);
  EXPECT(__builtin_spirv_subgroup_id() < __builtin_spirv_num_subgroups() &&
         lanes <= __builtin_spirv_subgroup_max_size());

  shared[thread] = 10 * thread;
  __gpu_sync_threads();
  EXPECT(shared[3 - thread] == 30 - 10 * thread);

  uint64_t mask = __gpu_lane_mask(), wide = ((uint64_t)lane << 32) + 5;
  __gpu_sync_lane(mask);
  __gpu_thread_suspend();
  EXPECT(lane < lanes && mask == (1ull << lanes) - 1);
  EXPECT(__gpu_first_lane_id(mask) == 0 && __gpu_is_first_in_lane(mask) == (lane == 0));
  EXPECT(__gpu_ballot(mask, lane & 1) == (mask & 0xaaaaaaaa));
  EXPECT(__gpu_read_first_lane_u32(mask, lane + 7) == 7);
  EXPECT(__gpu_read_first_lane_u64(mask, wide) == 5);
  EXPECT(__gpu_read_first_lane_f32(mask, lane + 0.5f) == 0.5f);
  EXPECT(__gpu_read_first_lane_f64(mask, lane + 0.5) == 0.5);
  EXPECT(__gpu_shuffle_idx_u32(mask, lanes - 1, lane, lanes) == lanes - 1);
  EXPECT(__gpu_shuffle_idx_u64(mask, lanes - 1, wide, lanes) >> 32 == lanes - 1);
  EXPECT(__gpu_shuffle_idx_f32(mask, lanes - 1, lane, lanes) == lanes - 1);
  EXPECT(__gpu_shuffle_idx_f64(mask, lanes - 1, lane, lanes) == lanes - 1);
  EXPECT(__gpu_lane_sum_u32(mask, 2) == 2 * lanes);
  EXPECT(__gpu_lane_sum_u64(mask, 2) == 2 * lanes);
  EXPECT(__gpu_lane_sum_f32(mask, 2) == 2 * lanes);
  EXPECT(__gpu_lane_sum_f64(mask, 2) == 2 * lanes);
  EXPECT(__gpu_lane_scan_u32(mask, 1) + __gpu_lane_scan_u64(mask, 1) == 2 * lane + 2);
  EXPECT(__gpu_lane_scan_f32(mask, 1) + __gpu_lane_scan_f64(mask, 1) == 2 * lane + 2);
  EXPECT(__gpu_match_any_u32(mask, lane) == 1ull << lane);
  EXPECT(__gpu_match_any_u64(mask, *in) == mask);
  EXPECT(__gpu_match_all_u32(mask, *in) == mask);
  EXPECT(__gpu_match_all_u64(mask, *in) == mask);
  EXPECT(!__gpu_is_ptr_local(0) && !__gpu_is_ptr_private(0));

  __atomic_fetch_or(out, wrong, __ATOMIC_RELAXED);
  __atomic_fetch_add(out + 1, 1, __ATOMIC_RELAXED);
  if (*in == 0)
    __gpu_exit();
  out[2] = 1;
}
