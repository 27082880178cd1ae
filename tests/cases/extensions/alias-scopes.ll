; IN: 9
; OUT: 9
; ON-WRITE: --ext=+SPV_INTEL_memory_access_aliasing
; ON-SPV: OpExtension "SPV_INTEL_memory_access_aliasing"
; ON-SPV: [[DOMAIN:%[0-9]+]] = OpAliasDomainDeclINTEL
; ON-SPV: [[SCOPE:%[0-9]+]] = OpAliasScopeDeclINTEL [[DOMAIN]]
; ON-SPV: [[LIST:%[0-9]+]] = OpAliasScopeListDeclINTEL [[SCOPE]]
; ON-SPV: OpDecorateId {{.*}} NoAliasINTEL [[LIST]]
; ON-SPV: OpLoad {{.*}} Aligned|AliasScopeINTELMask 4 [[LIST]]
; ON-SPV: OpStore {{.*}} Aligned|NoAliasINTELMask 4 [[LIST]]
; ON-IR: load {{.*}} !alias.scope [[NODE:![0-9]+]]
; ON-IR: call {{.*}} !noalias [[NODE]]
; ON-IR: store {{.*}} !noalias [[NODE]]
; OFF-SPV-NOT: Alias
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %number = load i32, ptr addrspace(1) %in, !alias.scope !0
  %copy = call spir_func i32 @same(i32 %number), !noalias !0
  store i32 %copy, ptr addrspace(1) %out, !noalias !0
  ret void
}

define internal spir_func i32 @same(i32 %number) {
  ret i32 %number
}

!0 = !{!1}
!1 = distinct !{!1, !2, !"in"}
!2 = distinct !{!2, !"test"}
