; LLVM's default scope becomes the widest that the environment has. OpenCL 1.2 keeps the order with fences.
; OLD-WRITE: --env=opencl1.2
; OLD-SPV: OpMemoryBarrier %uint_2 %uint_784
; OLD-SPV-NEXT: OpAtomicIAdd %uint %out %uint_1 %uint_0
; OLD-SPV-NEXT: OpMemoryBarrier %uint_2 %uint_784
; FULL-WRITE: --env=opencl2.0
; FULL-SPV: OpAtomicIAdd %uint %out %uint_0 %uint_776
; DEVICE-WRITE: --env=opencl3.0 --features=+__opencl_c_atomic_scope_device
; DEVICE-SPV: OpMemoryBarrier %uint_1 %uint_772
; DEVICE-SPV-NEXT: OpAtomicIAdd %uint %out %uint_1 %uint_0
; DEVICE-SPV-NEXT: OpMemoryBarrier %uint_1 %uint_770
; LEAST-WRITE: --env=opencl3.0
; LEAST-ERROR: an atomic across the device needs the feature __opencl_c_atomic_scope_device
; OLD-WORK-ITEMS: 4
; OLD-OUT: 12
; FULL-OUT: 3
; DEVICE-OUT: 3
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out) {
  %old = atomicrmw add ptr addrspace(1) %out, i32 3 acq_rel
  ret void
}
