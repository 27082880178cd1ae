; SYCL's device_global. The draft and its successor number the kinds of access differently.
; OLD-WRITE: --ext=+SPV_INTEL_global_variable_decorations
; OLD-DRAFT: capability operand: 6146
; OLD-SPV: OpExtension "SPV_INTEL_global_variable_decorations"
; OLD-SPV-DAG: DraftHostAccessINTEL 2 "_Z7counter"
; OLD-SPV-DAG: DraftInitModeINTEL 1
; OLD-SPV-DAG: DraftHostAccessINTEL 0 "_Z5table"
; OLD-IR: !{i32 6147, i32 2, !"_Z7counter"}
; NEW-WRITE: --ext=+SPV_INTEL_global_variable_host_access
; NEW-SPV: OpDecorate %counter HostAccessINTEL ReadWriteINTEL "_Z7counter"
; NEW-SPV: OpDecorate %table HostAccessINTEL ReadINTEL "_Z5table"
; OFF-ERROR: needs the extension SPV_INTEL_global_variable_decorations
target triple = "spir64-unknown-unknown"

@counter = addrspace(1) global i32 0, !spirv.Decorations !{!0, !1}
@table = addrspace(1) global ptr addrspace(1) null, !spirv.Decorations !{!2}

!0 = !{i32 6147, i32 2, !"_Z7counter"}
!1 = !{i32 6148, i32 1}
!2 = !{i32 6188, i32 1, !"_Z5table"}
