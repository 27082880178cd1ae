; An alloca in a loop moves to the start, unless a later turn can reach an earlier one's memory.
; PASS: allocas
; AFTER: @forgets(
; AFTER-NEXT: alloca i32
; AFTER: br label
; AFTER: @keeps(
; AFTER: phi ptr
; AFTER-NEXT: alloca ptr
; AFTER: @frees(
; AFTER-NEXT: alloca ptr
; AFTER: br label
target triple = "spir64-unknown-unknown"

declare spir_func i1 @keep(ptr)

define spir_func void @forgets(i32 %x) {
  br label %loop
loop:
  %slot = alloca i32
  store volatile i32 %x, ptr %slot
  %again = load volatile i1, ptr %slot
  br i1 %again, label %loop, label %end
end:
  ret void
}

define spir_func void @keeps() {
entry:
  br label %loop
loop:
  %previous = phi ptr [ null, %entry ], [ %node, %loop ]
  %node = alloca ptr
  store ptr %previous, ptr %node
  %again = call spir_func i1 @keep(ptr %node)
  br i1 %again, label %loop, label %end
end:
  ret void
}

define spir_func void @frees() {
  br label %loop
loop:
  %mark = call ptr @llvm.stacksave()
  %node = alloca ptr
  %again = call spir_func i1 @keep(ptr %node)
  call void @llvm.stackrestore(ptr %mark)
  br i1 %again, label %loop, label %end
end:
  ret void
}
