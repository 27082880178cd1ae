; ERROR: cannot pass variadic arguments on to another module
target triple = "spir64-unknown-unknown"

declare spir_func i32 @printf(ptr addrspace(2), ...)

define spir_func i32 @log(ptr addrspace(2) %format, ...) {
  %status = musttail call spir_func i32 (ptr addrspace(2), ...) @printf(ptr addrspace(2) %format, ...)
  ret i32 %status
}
