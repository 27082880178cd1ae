; NATIVE-WRITE: --ext=+SPV_INTEL_sigmoid
; NATIVE-DRAFT: capability operand: 6167
; NATIVE-SPV: OpExtension "SPV_INTEL_sigmoid"
; NATIVE-SPV: OpFSigmoidINTEL
; NATIVE-IR: call {{.*}}@_Z21__spirv_FSigmoidINTELDv2_f
; EMULATED-IN: 0.0 100.0
; EMULATED-OUT: 0.5 1.0
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %x = load <2 x float>, ptr addrspace(1) %in
  %y = call spir_func <2 x float> @_Z21__spirv_FSigmoidINTELDv2_f(<2 x float> %x)
  store <2 x float> %y, ptr addrspace(1) %out
  ret void
}

declare spir_func <2 x float> @_Z21__spirv_FSigmoidINTELDv2_f(<2 x float>)
