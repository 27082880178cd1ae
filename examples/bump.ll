; Stores the low 24 bits of an argument. docs/architecture.md follows it through each phase.
target triple = "spir64-unknown-unknown"

define spir_kernel void @bump(ptr addrspace(1) %out, i32 %step) {
  %i = call spir_func i64 @_Z13get_global_idj(i32 0)
  %at = getelementptr i32, ptr addrspace(1) %out, i64 %i
  %narrow = trunc i32 %step to i24
  %wide = zext i24 %narrow to i32
  store i32 %wide, ptr addrspace(1) %at
  ret void
}

declare spir_func i64 @_Z13get_global_idj(i32) memory(none)
