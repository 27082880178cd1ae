; ERROR: SPIR-V cannot express `indirectbr`
; ERROR: in function `jump`
target triple = "spir64-unknown-unknown"

define spir_func void @jump(ptr %target) {
  indirectbr ptr %target, [ label %only ]
only:
  ret void
}
