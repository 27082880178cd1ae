; Each of HIP's questions about the processor is one specialization constant, which the reader can answer.
; RELEASE: 23
; YES-TARGET: amdgcn-amd-amdhsa --processor gfx900
; YES-GPU: select i1 true
; NO-TARGET: amdgcn-amd-amdhsa --processor gfx1100
; NO-GPU: select i1 false
target triple = "spirv64-amd-amdhsa"

define spir_kernel void @test(ptr addrspace(1) %out, i32 %x) {
  %is = call i1 @llvm.spv.named.boolean.spec.constant(i32 -1, i1 false, metadata !0)
  %again = call i1 @llvm.spv.named.boolean.spec.constant(i32 -1, i1 false, metadata !0)
  %first = select i1 %is, i32 %x, i32 2
  %second = select i1 %again, i32 %first, i32 3
  store i32 %second, ptr addrspace(1) %out
  ret void
}

declare i1 @llvm.spv.named.boolean.spec.constant(i32, i1, metadata)

!0 = !{!"is.gfx900"}
