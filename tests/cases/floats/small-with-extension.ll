; The extension has two of the formats, and rounds only to the nearest.
; RELEASE: 23
; WRITE: --ext=+SPV_EXT_float8
; SPV: SaturatedToLargestFloat8NormalConversionEXT
; SPV-DAG: Float8E4M3EXT
; SPV-DAG: Float8E5M2EXT
; SPV-COUNT-2: OpFConvert
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, i8 %bits) {
  %x = call half @llvm.convert.from.arbitrary.fp.f16.i8(i8 %bits, metadata !"Float8E5M2")
  %y = call i8 @llvm.convert.to.arbitrary.fp.i8.f16(half %x, metadata !"Float8E4M3FN", metadata !"round.tonearest", i1 true)
  store i8 %y, ptr addrspace(1) %out
  ret void
}
