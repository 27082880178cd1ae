// NVIDIA's libclc has nothing for `half`. Each work-item takes one of its values, and compares with `float`.
// out[0] counts the work-items, and out[1] has a bit for each check that failed somewhere.
// WORK-ITEMS: 128
// WORK-GROUPS: 512
// OUT: 65536 0
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define CHECK(holds) (failed |= (holds) ? 0 : 1u << __COUNTER__)
#define ROUNDS(x) brackets(x, convert_half_rtn(x), convert_half_rtp(x), convert_half_rtz(x))
#define STORES(mode, x) (vstore_half_##mode(x, 0, &stored), same(convert_half_##mode(x), stored))

static bool same(half a, half b) { return as_ushort(a) == as_ushort(b) || (isnan(a) && isnan(b)); }

// The two are the number itself, or else neighbours on either side of it.
static bool brackets(double exact, half below, half above, half inner) {
  if (isnan(exact))
    return isnan(below) && isnan(above) && isnan(inner);
  bool are_neighbours = below < exact && exact < above && abs_diff(as_ushort(below), as_ushort(above)) == 1;
  return (are_neighbours || (below == exact && above == exact)) && inner == (exact < 0 ? above : below);
}

kernel void test(global uint *out) {
  uint id = get_global_id(0), failed = 0;
  half h = as_half((ushort)id), stored, whole;
  float f = h, between = as_float(as_uint(f) + (id * 2654435761u >> 19));
  int integer = ((int)id - 32768) * 3;
    CHECK(ROUNDS(between) && ROUNDS((double)between));
  CHECK(ROUNDS(integer) && ROUNDS((ushort)id));
  CHECK(STORES(rtz, between) && STORES(rtp, between) && STORES(rtn, between) && STORES(rte, between));
  CHECK(convert_short_sat_rtp(h) == convert_short_sat_rtp(f) && convert_uchar_sat_rte(h) == convert_uchar_sat_rte(f));
  CHECK(same(floor(h), floor(f)) && same(fmax(h, 2.0h), fmax(f, 2.0f)));
  CHECK(!!isnormal(h) == (fabs(f) >= 0x1p-14f && isfinite(f)) && !!signbit(h) == id >> 15);
  if (isfinite(f)) {
    half part = fract(h, &whole);
    CHECK(part == fmin((half)(f - floor(f)), 0x1.ffcp-1h) && whole == floor(f));
    CHECK(as_ushort(nextafter(h, copysign((half)INFINITY, h))) == id + 1);
    CHECK(fabs(sin(h) - sin(f)) <= 0x1p-9f);
  }
  half lanes[7];
  vstore3((half3)(h, 1.0h, 2.0h), 1, lanes);
  CHECK(same(shuffle(vload2(0, lanes + 3), (ushort2)(1, 0)).y, h));
    half aligned[8] __attribute__((aligned(8)));
  vstorea_half3((float3)(3, 4, f), 1, aligned);
  CHECK(same(aligned[6], h) && vload_half2(2, aligned).y == 4 && vloada_half3(1, aligned).x == 3);
  atomic_inc(out);
  atomic_or(out + 1, failed);
}
