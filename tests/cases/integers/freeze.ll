; What reaches a freeze, through a call, a phi or memory, has a value for all operands. Other code keeps its promises.
; WRITE: --keep-hints
; IR: @next(
; IR: add i32
; IR: @test(
; IR: mul i32
; IR: and i32 {{.*}}, 31
; IR-NEXT: shl i32
; IR: sub nsw i32
; IN: 0x7fffffff
; OUT: 0 5
target triple = "spir64-unknown-unknown"

define internal spir_func i32 @next(i32 %x) {
  %next = add nsw i32 %x, 1
  ret i32 %next
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %slot = alloca i32
  %x = load i32, ptr addrspace(1) %in
  %next = call spir_func i32 @next(i32 %x)
  %square = mul nuw i32 %x, %x
  store i32 %square, ptr %slot
  %loaded = load i32, ptr %slot
  %shifted = shl nsw i32 %loaded, %x
  %unused = freeze i32 %shifted
  %frozen = freeze i32 %next
  %grows = icmp sgt i32 %frozen, %x
  %word = zext i1 %grows to i32
  store i32 %word, ptr addrspace(1) %out
  %less = sub nsw i32 %x, 1
  %is_less = icmp slt i32 %less, %x
  br i1 %is_less, label %less_it_is, label %end
less_it_is:
  %second = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 5, ptr addrspace(1) %second
  br label %end
end:
  ret void
}
