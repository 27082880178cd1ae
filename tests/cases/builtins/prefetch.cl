// Untyped pointers have no pointer to bytes, and an instruction of their own.
// TYPED-SPV-COUNT-2: prefetch
// UNTYPED-WRITE: --ext=+SPV_KHR_untyped_pointers
// UNTYPED-SPV: OpUntypedPrefetchKHR
// UNTYPED-SPV: prefetch

kernel void warm(global const char *bytes, global const float4 *colours) {
  prefetch(bytes, 64);
  prefetch(colours, 4);
}
