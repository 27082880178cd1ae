; Pointees follow from uses, across calls and phis. Only a conflict needs a cast.
; TYPED-SPV: %sum = OpFunction
; TYPED-SPV-NEXT: %values = OpFunctionParameter %_ptr_CrossWorkgroup_float
; TYPED-SPV: %in = OpFunctionParameter %_ptr_CrossWorkgroup_float
; TYPED-SPV: OpBitcast %_ptr_CrossWorkgroup_uint %out
; TYPED-SPV-NOT: OpBitcast
; TYPED-OUT: 3.5 2
; UNTYPED-WRITE: --ext=+SPV_KHR_untyped_pointers
; UNTYPED-SPV: OpTypeUntypedPointerKHR CrossWorkgroup
; UNTYPED-SPV-NOT: OpBitcast
; UNTYPED-SPV: OpUntypedPtrAccessChainKHR
; UNTYPED-SPV-NOT: OpBitcast
; ALL-WRITE: --ext=+all
; ALL-SPV-NOT: Untyped
; IN: 1.5 2.0
target triple = "spir64-unknown-unknown"

define internal spir_func float @sum(ptr addrspace(1) %values) noinline {
  %next = getelementptr float, ptr addrspace(1) %values, i64 1
  %a = load float, ptr addrspace(1) %values
  %b = load float, ptr addrspace(1) %next
  %total = fadd float %a, %b
  ret float %total
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %total = call spir_func float @sum(ptr addrspace(1) %in)
  store float %total, ptr addrspace(1) %out
  %second = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 2, ptr addrspace(1) %second
  ret void
}
