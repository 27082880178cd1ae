; Nothing says that an unknown decoration is only a hint.
; ERROR: the decoration 7001 is unknown
target triple = "spir64-unknown-unknown"

@data = addrspace(1) global i32 0, !spirv.Decorations !{!{i32 7001, i32 1}}
