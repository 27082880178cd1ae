; A decoration in metadata that SPIR-V forbids on its target would make the module invalid.
; WARNING: the decoration Restrict does not apply to what has it
; SPV-NOT: {{NonWritable|Restrict}}
; SPV: OpDecorate {{.*}} Volatile
; SPV-NOT: {{NonWritable|Restrict}}
target triple = "spir64-unknown-unknown"

define spir_func i32 @marked(i32 %value) {
  %slot = alloca i32, !spirv.Decorations !{!{i32 24}, !{i32 21}}
  %sum = add i32 %value, 1, !spirv.Decorations !{!{i32 19}}
  store volatile i32 %sum, ptr %slot
  ret i32 %sum
}
