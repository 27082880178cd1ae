; EXT-WRITE: --ext=+all
; EXT-SPV-DAG: OpExtension "SPV_EXT_optnone"
; EXT-SPV-DAG: OpExtension "SPV_AMD_weak_linkage"
; EXT-SPV: LinkageAttributes "replaceable" WeakAMD
; EXT-IR: define weak spir_func float @replaceable
; EXT-IR: optnone
; INTEL-WRITE: --ext=+SPV_INTEL_optnone,+SPV_INTEL_fp_fast_math_mode
; INTEL-SPV-DAG: OpExtension "SPV_INTEL_optnone"
; INTEL-SPV-DAG: OpExtension "SPV_INTEL_fp_fast_math_mode"
; INTEL-SPV: FPFastMathMode AllowContract|AllowReassoc
; INTEL-IR: fadd reassoc contract float
; INTEL-IR: optnone
; OFF-SPV-NOT: OpExtension
; OFF-SPV: LinkageAttributes "replaceable" Export
target triple = "spir64-unknown-unknown"

define weak spir_func float @replaceable(float %number) noinline optnone {
  %twice = fadd contract reassoc float %number, %number
  ret float %twice
}
