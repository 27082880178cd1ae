; NATIVE-WRITE: --ext=+SPV_KHR_bfloat16,+SPV_INTEL_bfloat16_arithmetic
; NATIVE-DRAFT: capability operand: 6226
; NATIVE-SPV: OpExtension "SPV_INTEL_bfloat16_arithmetic"
; NATIVE-SPV-NOT: OpFConvert
; NATIVE-IR: fmul bfloat
; NATIVE-IR: fcmp olt bfloat
; ALL-WRITE: --ext=+all
; ALL-SPV: OpFMul %float
; ALL-SPV: OpExtInst %float {{.*}} sqrt
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, bfloat %x) {
  %square = fmul bfloat %x, %x
  %negative = fneg bfloat %square
  %fused = call bfloat @llvm.fma.bf16(bfloat %x, bfloat %x, bfloat %negative)
  %root = call spir_func bfloat @_Z16__spirv_ocl_sqrtDF16b(bfloat %fused)
  %less = fcmp olt bfloat %root, %x
  %least = select i1 %less, bfloat %root, bfloat %x
  store bfloat %least, ptr addrspace(1) %out
  ret void
}

declare spir_func bfloat @_Z16__spirv_ocl_sqrtDF16b(bfloat)
