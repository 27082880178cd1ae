; A word that is also a builtin's name, an overload for the user's class and an unknown `__spirv_` name are imports.
; SPV-DAG: LinkageAttributes "step" Import
; SPV-DAG: LinkageAttributes "_Z6lengthP4List" Import
; SPV-DAG: LinkageAttributes "__spirv_helper" Import
; WARNING: `__spirv_helper` is no known instruction, and is imported
target triple = "spir64-unknown-unknown"

declare spir_func void @step(ptr)
declare spir_func i32 @_Z6lengthP4List(ptr)
declare spir_func void @__spirv_helper()

define spir_func i32 @walk(ptr %list) {
  call spir_func void @step(ptr %list)
  call spir_func void @__spirv_helper()
  %length = call spir_func i32 @_Z6lengthP4List(ptr %list)
  ret i32 %length
}
