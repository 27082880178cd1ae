; An operand that SPIR-V holds as a literal cannot be a run-time value.
; ERROR: `__spirv_GroupIAdd`{{.*}}`Operation` must be a constant
target triple = "spir64-unknown-unknown"

declare i32 @_Z17__spirv_GroupIAddiii(i32, i32, i32)

define spir_func i32 @sum(i32 %operation) {
  %sum = call i32 @_Z17__spirv_GroupIAddiii(i32 2, i32 %operation, i32 1)
  ret i32 %sum
}
