; A pointer from another module may be to any function, even if this module has one of that type.
; ERROR: a function pointer that passes to or from the imported `lookup` {{.*}}SPV_INTEL_function_pointers
target triple = "spir64-unknown-unknown"

declare spir_func ptr @lookup()

define internal spir_func void @own() {
  ret void
}

define spir_kernel void @test(i32 %choice) {
  %theirs = call spir_func ptr @lookup()
  %is_own = icmp eq i32 %choice, 0
  %function = select i1 %is_own, ptr @own, ptr %theirs
  call spir_func void %function()
  ret void
}
