; ON-WRITE: --ext=+SPV_INTEL_vector_compute,+SPV_INTEL_float_controls2
; ON-SPV-DAG: OpExtension "SPV_INTEL_float_controls2"
; ON-SPV-DAG: OpExtension "SPV_INTEL_vector_compute"
; ON-SPV-DAG: OpExecutionMode %test SharedLocalMemorySizeINTEL 256
; ON-SPV-DAG: OpExecutionMode %test RoundingModeRTPINTEL 16
; ON-SPV-DAG: OpExecutionMode %test DenormPreserve 32
; ON-SPV-DAG: OpExecutionMode %test DenormFlushToZero 64
; ON-SPV-DAG: OpDecorate %test VectorComputeFunctionINTEL
; ON-SPV-DAG: OpDecorate %kind FuncParamIOKindINTEL 0
; ON-SPV-DAG: OpDecorate %state GlobalVariableOffsetINTEL 32
; ON-IR: i32 "VCArgumentIOKind"="0"
; ON-IR-DAG: "VCByteOffset"="32"
; ON-IR-DAG: "VCSLMSize"="256"
; OFF-ERROR: explicit SIMD code needs the extension SPV_INTEL_vector_compute
target triple = "spir64-unknown-unknown"

@state = addrspace(1) global i32 0 #0

define spir_kernel void @test(i32 "VCArgumentIOKind"="0" %kind) "VCFunction" "VCSLMSize"="256" "VCFloatControl"="144" {
  store i32 %kind, ptr addrspace(1) @state
  ret void
}

attributes #0 = { "VCGlobalVariable" "VCByteOffset"="32" }
