; Nothing unwinds, so an `invoke` is a call, and what only an exception leads to is gone.
; WRITE: --whole-program
; UNKEPT: exceptions
; SPV-NOT: cleanup
; IN: 4
; OUT: 10
target triple = "spir64-unknown-unknown"

declare i32 @__gxx_personality_v0(...)
declare spir_func void @cleanup(ptr)

define internal spir_func i32 @next(i32 %x) {
  %y = add i32 %x, 1
  ret i32 %y
}

define internal spir_func i32 @with_funclets(i32 %x) personality ptr @__gxx_personality_v0 {
  %y = invoke spir_func i32 @next(i32 %x) to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind label %cleanup
handler:
  %pad = catchpad within %switch [ptr null, i32 64, ptr null]
  catchret from %pad to label %done
cleanup:
  %last = cleanuppad within none []
  cleanupret from %last unwind to caller
done:
  %result = phi i32 [ %y, %0 ], [ 0, %handler ]
  ret i32 %result
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) personality ptr @__gxx_personality_v0 {
entry:
  %x = load i32, ptr addrspace(1) %in
  %a = invoke spir_func i32 @next(i32 %x) to label %second unwind label %pad
second:
  %b = invoke spir_func i32 @with_funclets(i32 %x) to label %join unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr null
  %object = extractvalue { ptr, i32 } %caught, 0
  call spir_func void @cleanup(ptr %object)
  %kind = extractvalue { ptr, i32 } %caught, 1
  %handled = icmp eq i32 %kind, 1
  br i1 %handled, label %join, label %on
on:
  resume { ptr, i32 } %caught
join:
  %first = phi i32 [ %a, %second ], [ 0, %pad ]
  %other = phi i32 [ %b, %second ], [ 0, %pad ]
  %sum = add i32 %first, %other
  store i32 %sum, ptr addrspace(1) %out
  ret void
}
