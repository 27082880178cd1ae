; SPIR-V 1.6 has flags on calls, negations and comparisons, and the extension has all of LLVM's.
; OLD-SPV-COUNT-1: FPFastMathMode
; OLD-SPV-NOT: FPFastMathMode
; NEW-WRITE: --keep-hints
; NEW-SPV: Version: 1.6
; NEW-SPV-COUNT-4: FPFastMathMode
; NEW-IR: call nnan {{.*}}cos
; NEW-IR: fneg fast
; NEW-IR: fcmp ninf
; FINER-WRITE: --ext=+SPV_KHR_float_controls2
; FINER-SPV: Version: 1.2
; FINER-SPV-NOT: |Fast
; FINER-IR: fneg fast
; FINER-IR: fadd float %{{.*}}, 1.0
; FINER-IR: fadd reassoc nsz contract float
target triple = "spir64-unknown-unknown"

declare spir_func float @_Z3cosf(float)

define spir_kernel void @test(ptr addrspace(1) %out, float %x) {
  %a = call nnan spir_func float @_Z3cosf(float %x)
  %b = fneg fast float %a
  %less = fcmp ninf olt float %b, %x
  %c = select i1 %less, float %b, float %x
  ; In SPIR-V the sum's flag alone would let it be fused with this product.
  %strict = fmul float %c, %c
  %guarded = fadd contract float %strict, 1.0
  %free = fmul contract float %guarded, %x
  %sum = fadd reassoc nsz contract float %free, 2.0
  store float %sum, ptr addrspace(1) %out
  ret void
}
