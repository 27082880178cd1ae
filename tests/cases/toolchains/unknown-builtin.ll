; A newer front end may call an instruction that spivot does not know.
; WARNING: `__spirv_NovelINTEL` is no known instruction, and is imported
; SPV: LinkageAttributes "_Z18__spirv_NovelINTELi" Import
target triple = "spir64-unknown-unknown"

define spir_kernel void @test() {
  call spir_func void @_Z18__spirv_NovelINTELi(i32 1)
  ret void
}

declare spir_func void @_Z18__spirv_NovelINTELi(i32)
