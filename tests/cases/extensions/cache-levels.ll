; spirv-val allows one policy for the loads through a pointer. Intel's drivers read one for each level.
; PLAIN-WRITE: --ext=+SPV_INTEL_cache_controls
; PLAIN-WARNING: keeps only the first
; PLAIN-SPV: CacheControlLoadINTEL 0 CachedINTEL
; PLAIN-SPV-NOT: CacheControlLoadINTEL
; INTEL-WRITE: --ext=+SPV_INTEL_cache_controls,+SPV_INTEL_joint_matrix
; INTEL-VALIDATOR: multiple times
; INTEL-SPV: CacheControlLoadINTEL 0 CachedINTEL
; INTEL-SPV: CacheControlLoadINTEL 1 UncachedINTEL
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %value = load i32, ptr addrspace(1) %in, !spirv.DecorationCacheControlINTEL !{!0, !1}
  store i32 %value, ptr addrspace(1) %out
  ret void
}

!0 = !{i32 6442, i32 0, i32 1, i32 0}
!1 = !{i32 6442, i32 1, i32 0, i32 0}
