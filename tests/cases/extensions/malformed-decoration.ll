; ERROR: Alignment needs LiteralInteger as its operand
target triple = "spir64-unknown-unknown"

@number = addrspace(1) global i32 0, !spirv.Decorations !{!{i32 44, !"wide"}}
