; A format that a wrapper passes on through a variable is found by inlining and promotion.
; PASS: printf-formats
; AFTER: @test(
; AFTER: call {{.*}}@printf({{.*}}@format
; PRINTS: got 7
; IN: 7
target triple = "spir64-unknown-unknown"

@format = private addrspace(1) constant [8 x i8] c"got %d\0A\00"

declare spir_func i32 @printf(ptr addrspace(4), ...)

define internal spir_func void @say(ptr addrspace(4) %format, i32 %value) {
  %slot = alloca ptr addrspace(4)
  store ptr addrspace(4) %format, ptr %slot
  %again = load ptr addrspace(4), ptr %slot
  call spir_func i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) %again, i32 %value)
  ret void
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %value = load i32, ptr addrspace(1) %in
  call spir_func void @say(ptr addrspace(4) addrspacecast (ptr addrspace(1) @format to ptr addrspace(4)), i32 %value)
  ret void
}
