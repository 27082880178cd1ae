; An alloca in a loop becomes one variable if no turn sees another's.
; IN: 4
; OUT: 6
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %count = load i32, ptr addrspace(1) %in, align 4
  br label %loop
loop:
  %turn = phi i32 [ 0, %entry ], [ %next, %loop ]
  %total = phi i32 [ 0, %entry ], [ %sum, %loop ]
  %slot = alloca i32
  store volatile i32 %turn, ptr %slot
  %held = load volatile i32, ptr %slot
  %frozen = freeze i32 %held
  %sum = add i32 %total, %frozen
  %next = add i32 %turn, 1
  %again = icmp ult i32 %next, %count
  br i1 %again, label %loop, label %done
done:
  store i32 %sum, ptr addrspace(1) %out, align 4
  ret void
}
