; An AMD triple allows every unknown intrinsic.
; WRITE: --max-version 1.2
; SPV: LinkageAttributes "llvm.amdgcn.s.getpc" Import
target triple = "spirv64-amd-amdhsa"

define spir_kernel void @probe(ptr addrspace(1) %out) {
  %now = call i64 @llvm.amdgcn.s.getpc()
  store i64 %now, ptr addrspace(1) %out
  ret void
}
