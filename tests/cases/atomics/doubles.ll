; Intel's runtime cannot store or exchange a double atomically, so its bits are moved.
; SPV: OpAtomicExchange %ulong
; IN: 0 0x3ff00000
; OUT: 0 0x40080000
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %one = atomicrmw xchg ptr addrspace(1) %in, double 2.0 seq_cst
  %two = load atomic double, ptr addrspace(1) %in acquire, align 8
  %three = fadd double %one, %two
  store atomic double %three, ptr addrspace(1) %in release, align 8
  %stored = load double, ptr addrspace(1) %in, align 4
  store double %stored, ptr addrspace(1) %out, align 4
  ret void
}
