; A kernel may not be contracted if it reaches a sum of a product that the source did not allow to fuse.
; AUTO-SPV: OpExecutionMode %strict ContractionOff
; AUTO-SPV-NOT: ContractionOff
; FAST-WRITE: --fp-contract=fast
; FAST-SPV-NOT: ContractionOff
; OFF-WRITE: --fp-contract=off
; OFF-SPV-COUNT-2: ContractionOff
target triple = "spir64-unknown-unknown"

define internal spir_func float @exact(float %x) {
  %product = fmul float %x, %x
  %sum = fadd float %product, %x
  ret float %sum
}

define spir_kernel void @strict(ptr addrspace(1) %out, float %x) {
  %sum = call spir_func float @exact(float %x)
  store float %sum, ptr addrspace(1) %out
  ret void
}

define spir_kernel void @loose(ptr addrspace(1) %out, float %x) {
  %product = fmul contract float %x, %x
  %sum = fadd contract float %product, %x
  store float %sum, ptr addrspace(1) %out
  ret void
}
