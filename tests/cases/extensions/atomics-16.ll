; NATIVE-WRITE: --ext=+SPV_KHR_bfloat16,+SPV_INTEL_16bit_atomics,+SPV_EXT_shader_atomic_float_add,+SPV_EXT_shader_atomic_float_min_max
; NATIVE-DRAFT: capability operand: 6255
; NATIVE-SPV: OpCapability AtomicBFloat16AddINTEL
; NATIVE-SPV: OpCapability AtomicBFloat16MinMaxINTEL
; NATIVE-SPV: OpCapability AtomicInt16CompareExchangeINTEL
; NATIVE-SPV: OpCapability Int16AtomicsINTEL
; NATIVE-SPV: OpCapability AtomicBFloat16LoadStoreINTEL
; NATIVE-SPV: OpExtension "SPV_INTEL_16bit_atomics"
; NATIVE-SPV-NOT: OpPhi
; FLOATS-WRITE: --ext=+SPV_KHR_bfloat16,+SPV_INTEL_shader_atomic_bfloat16,+SPV_EXT_shader_atomic_float_add
; FLOATS-DRAFT: capability operand: 6255
; FLOATS-SPV: OpExtension "SPV_INTEL_shader_atomic_bfloat16"
; FLOATS-SPV: OpPhi
; FLOATS-SPV: OpAtomicFAddEXT
; ALL-WRITE: --ext=+all
; ALL-SPV: OpAtomicCompareExchange %uint
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %count, ptr addrspace(1) %sum) {
  %old = atomicrmw add ptr addrspace(1) %count, i16 1 monotonic
  %pair = cmpxchg ptr addrspace(1) %count, i16 %old, i16 0 monotonic monotonic
  %before = atomicrmw fadd ptr addrspace(1) %sum, bfloat 1.0 monotonic
  %most = atomicrmw fmax ptr addrspace(1) %sum, bfloat %before monotonic
  store atomic bfloat %most, ptr addrspace(1) %sum monotonic, align 2
  ret void
}
