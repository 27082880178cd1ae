; ON-WRITE: --ext=+SPV_INTEL_token_type --allow-unknown-intrinsics
; ON-DRAFT: capability operand: 6112
; ON-SPV: OpExtension "SPV_INTEL_token_type"
; ON-SPV: OpTypeTokenINTEL
; ON-IR: call {{.*}}token @llvm.region.entry()
; OFF-WRITE: --allow-unknown-intrinsics
; OFF-ERROR: cannot pass `token`
target triple = "spir64-unknown-unknown"

define spir_kernel void @test() {
  %region = call token @llvm.region.entry()
  call void @llvm.region.exit(token %region)
  ret void
}

declare token @llvm.region.entry()
declare void @llvm.region.exit(token)
