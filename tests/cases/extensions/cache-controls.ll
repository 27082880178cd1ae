; Each access gets a pointer of its own, so that two policies on one address do not meet.
; IN: 20
; OUT: 41
; ON-WRITE: --ext=+SPV_INTEL_cache_controls
; ON-SPV: OpExtension "SPV_INTEL_cache_controls"
; ON-SPV-DAG: OpDecorate [[FIRST:%[0-9]+]] CacheControlLoadINTEL 0 CachedINTEL
; ON-SPV-DAG: OpDecorate [[FIRST]] CacheControlStoreINTEL 1 UncachedINTEL
; ON-SPV-DAG: OpDecorate [[SECOND:%[0-9]+]] CacheControlLoadINTEL 0 StreamingINTEL
; ON-SPV: [[FIRST]] = OpPtrAccessChain
; ON-SPV: [[SECOND]] = OpPtrAccessChain
; ON-IR: getelementptr {{.*}} !spirv.Decorations
; OFF-SPV-NOT: OpPtrAccessChain
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %first = load i32, ptr addrspace(1) %in, !spirv.DecorationCacheControlINTEL !{!0, !1}
  %second = load i32, ptr addrspace(1) %in, !spirv.DecorationCacheControlINTEL !{!2}
  %sum = add i32 %first, %second
  %odd = or i32 %sum, 1
  store i32 %odd, ptr addrspace(1) %out
  ret void
}

!0 = !{i32 6442, i32 0, i32 1, i32 0}
!1 = !{i32 6443, i32 1, i32 0, i32 0}
!2 = !{i32 6442, i32 0, i32 2, i32 0}
