; A size of -1 asks for the device's primary one. The metadata has two names.
; PLAIN-WRITE: --ext=+all
; PLAIN-SPV: OpExecutionMode %primary SubgroupSize 4294967295
; PLAIN-SPV: OpExecutionMode %eight SubgroupSize 8
; NAMED-WRITE: --ext=+SPV_INTEL_subgroup_requirements
; NAMED-DRAFT: capability operand: 6445
; NAMED-SPV: OpExtension "SPV_INTEL_subgroup_requirements"
; NAMED-SPV: NamedSubgroupSizeINTEL 0
; IR: @primary() {{.*}}!intel_reqd_sub_group_size [[PRIMARY:![0-9]+]]
; IR: [[PRIMARY]] = !{i32 -1}
target triple = "spir64-unknown-unknown"

define spir_kernel void @primary() !intel_reqd_sub_group_size !{i32 -1} {
  ret void
}

define spir_kernel void @eight() !reqd_sub_group_size !{i32 8} {
  ret void
}
