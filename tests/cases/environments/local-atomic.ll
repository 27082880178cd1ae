; Only a work-group sees local memory, so an atomic on it needs no wider scope.
; WRITE: --env=opencl3.0
; SPV: OpAtomicIAdd %uint %counter %uint_2
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(3) %counter) {
  %old = atomicrmw add ptr addrspace(3) %counter, i32 3 acq_rel
  ret void
}
