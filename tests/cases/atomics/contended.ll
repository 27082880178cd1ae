; Every work-item's update counts, also where it is a loop.
; WORK-ITEMS: 64
; OUT: 96.0 0x00004000
; EMULATED-RUNTIME: intel pocl
; EMULATED-SPV-NOT: OpExtension
; EMULATED-SPV: OpAtomicCompareExchange
; NATIVE-WRITE: --ext=+SPV_EXT_shader_atomic_float_add
; NATIVE-SPV: OpCapability AtomicFloat32AddEXT
; NATIVE-SPV: OpExtension "SPV_EXT_shader_atomic_float_add"
; NATIVE-SPV: OpAtomicFAddEXT
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %old = atomicrmw fadd ptr addrspace(1) %out, float 1.5 monotonic
  %byte = getelementptr i8, ptr addrspace(1) %out, i64 5
  %count = atomicrmw add ptr addrspace(1) %byte, i8 1 monotonic
  ret void
}
