; SPV: OpTypeOpaque "Context"
; IR: @context = external addrspace(1) global %Context
target triple = "spir64-unknown-unknown"

%Context = type opaque

@context = external addrspace(1) global %Context
