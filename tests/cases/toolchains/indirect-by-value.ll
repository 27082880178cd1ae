; Intel's drivers copy an argument of an indirect call only if the call says so.
; WRITE: --ext=+SPV_INTEL_function_pointers,+SPV_INTEL_joint_matrix
; DRAFT: decoration operand: 6409
; SPV: ArgumentAttributeINTEL 1 ByVal
; IR: call spir_func void %callee(i32 1, ptr byval([8 x i32]) %copied)
target triple = "spir64-unknown-unknown"

define spir_func void @call(ptr %callee, ptr %copied) {
  call spir_func void %callee(i32 1, ptr byval([8 x i32]) %copied)
  ret void
}
