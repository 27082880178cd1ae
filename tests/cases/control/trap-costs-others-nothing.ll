; Only a function that may trap gets a flag. An import that never returns counts as a trap.
; SPV: %safe{{.*}} = OpFunction
; SPV-NEXT: OpFunctionParameter %uint
; SPV-NEXT: OpLabel
; SPV: %risky{{.*}} = OpFunction
; SPV-NEXT: OpFunctionParameter %uint
; SPV-NEXT: %trapped = OpFunctionParameter
; SPV-NOT: OpUnreachable
; WARNING: `library` can trap, so it is not exported
; WARNING: in function `library`
target triple = "spir64-unknown-unknown"

declare spir_func void @abort() noreturn

define internal spir_func i32 @safe(i32 %x) {
  ret i32 %x
}

define internal spir_func i32 @risky(i32 %x) {
  %bad = icmp eq i32 %x, 0
  br i1 %bad, label %fail, label %fine
fail:
  call spir_func void @abort()
  unreachable
fine:
  ret i32 %x
}

define spir_func i32 @library(i32 %x) {
  %a = call spir_func i32 @safe(i32 %x)
  %b = call spir_func i32 @risky(i32 %a)
  ret i32 %b
}

define spir_kernel void @test() {
  ret void
}
