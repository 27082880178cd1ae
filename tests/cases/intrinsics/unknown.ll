; REFUSED-ERROR: unknown intrinsic `llvm.readcyclecounter`
; REFUSED-ERROR: in function `probe`
; REFUSED-ERROR: --allow-unknown-intrinsics=llvm.readcyclecounter
; OTHER-WRITE: --allow-unknown-intrinsics=llvm.genx.
; OTHER-ERROR: unknown intrinsic `llvm.readcyclecounter`
; ALLOWED-WRITE: --allow-unknown-intrinsics=llvm.genx.,llvm.read
; ALLOWED-SPV: LinkageAttributes "llvm.readcyclecounter" Import
; ALLOWED-IR: call i64 @llvm.readcyclecounter()
target triple = "spir64-unknown-unknown"

define spir_kernel void @probe(ptr addrspace(1) %out) {
  %now = call i64 @llvm.readcyclecounter()
  store i64 %now, ptr addrspace(1) %out
  ret void
}
