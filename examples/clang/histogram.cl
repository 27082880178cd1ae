// Counts the inputs by their last two bits, first in local memory.
kernel void histogram(global uint *counts, global const uint *values) {
  local uint bins[4];
  size_t i = get_local_id(0);
  if (i < 4)
    bins[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_inc(&bins[values[get_global_id(0)] & 3]);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (i < 4)
    atomic_add(&counts[i], bins[i]);
}
