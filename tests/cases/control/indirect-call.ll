; PLAIN-ERROR: exporting `apply`, which may pass a function pointer to or from another module
; PLAIN-ERROR: in function `apply`
; PLAIN-ERROR: pass all modules to one `spivot write`, or pass --ext=+SPV_INTEL_function_pointers
; POINTERS-WRITE: --ext=+SPV_INTEL_function_pointers
; POINTERS-SPV: OpExtension "SPV_INTEL_function_pointers"
; POINTERS-SPV: OpFunctionPointerCallINTEL %uint
; POINTERS-IR: call spir_func i32 %
target triple = "spir64-unknown-unknown"

define spir_func i32 @apply(ptr %function, i32 %value) {
  %result = call spir_func i32 %function(i32 %value)
  ret i32 %result
}
