; Sync scopes and orderings become scopes and semantics. An ordering holds for local and global memory alike.
; SPV: OpAtomicIAdd %uint {{%.*}} %uint_2 %uint_770
; SPV: OpAtomicUMax %ulong {{%.*}} %uint_1 %uint_772
; SPV: OpAtomicStore {{%.*}} %uint_3 %uint_784
; SPV: OpMemoryBarrier %uint_2
target triple = "spir64-unknown-unknown"

define spir_kernel void @scoped(ptr addrspace(3) %local, ptr addrspace(1) %global) {
  %a = atomicrmw add ptr addrspace(3) %local, i32 1 syncscope("workgroup") acquire
  %b = atomicrmw umax ptr addrspace(1) %global, i64 1 syncscope("device") release
  store atomic i32 %a, ptr addrspace(1) %global syncscope("subgroup") seq_cst, align 4
  fence syncscope("workgroup") acq_rel
  ret void
}
