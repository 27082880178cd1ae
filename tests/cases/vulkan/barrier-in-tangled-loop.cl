// A loop with two entries and several exits diverges, and all work-items meet again at the barrier after it.
// O0-CLANG: -O0
// O2-CLANG: -O2
// VULKAN:
// WORK-ITEMS: 4
// IN: 3 4 9 20
// OUT: 116 106 100 15
kernel void test(global uint *out, global uint *in) {
  local uint sums[4];
  uint id = get_local_id(0), n = in[id], sum = 0;
  if (n & 1) goto odd;
even:
  sum += 100;
  if (n > 10) goto done;
  if (n == 0) goto done;
  n -= 3;
odd:
  sum += n;
  if (n > 5) {
    sum -= 3;
    goto even_again;
  }
  sum += n == 3 ? 12 : 15;
  goto done;
even_again:
  n = 0;
  if (sum < 100) goto even;
done:
  sums[id] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[id] = sums[(id + 1) % 4];
}
