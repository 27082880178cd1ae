; ERROR: the initializer of `ring` depends on its own address
target triple = "spir64-unknown-unknown"

@ring = addrspace(1) global { ptr addrspace(1), i32 } { ptr addrspace(1) @ring, i32 1 }
