; No group instruction takes a `bfloat`, so the value travels as a `float`.
; WRITE: --ext=+SPV_KHR_bfloat16
; SPV: OpGroupNonUniformShuffle %float
target triple = "spir64-unknown-unknown"

declare spir_func bfloat @__spirv_GroupNonUniformShuffle(i32, bfloat, i32)

define spir_func bfloat @neighbour(bfloat %value, i32 %lane) {
  %moved = call spir_func bfloat @__spirv_GroupNonUniformShuffle(i32 3, bfloat %value, i32 %lane)
  ret bfloat %moved
}
