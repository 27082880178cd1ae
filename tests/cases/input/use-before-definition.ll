; IR that parses but does not verify is refused, in the verifier's words.
; ERROR: error: the LLVM IR is invalid: in `store`, an operand is not defined on every path to its use
; ERROR: use-before-definition.ll, in function `test`
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out) {
  store i32 %late, ptr addrspace(1) %out
  %late = add i32 1, 2
  ret void
}
