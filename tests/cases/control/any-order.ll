; Blocks before their dominators, an irreducible loop, repeated edges and a block that nothing reaches.
; IN: 1 5
; OUT: 1092
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %start = load i32, ptr addrspace(1) %in, align 4
  %limit.at = getelementptr i32, ptr addrspace(1) %in, i64 1
  %limit = load i32, ptr addrspace(1) %limit.at, align 4
  switch i32 %start, label %even [ i32 1, label %odd
                                   i32 3, label %odd ]
done:
  store i32 %tripled, ptr addrspace(1) %out, align 4
  ret void
dead:
  %self = add i32 %self, 1
  br label %odd
odd:
  %x = phi i32 [ 1, %entry ], [ 1, %entry ], [ %incremented, %even ], [ %self, %dead ]
  %turns = phi i32 [ 0, %entry ], [ 0, %entry ], [ %counted, %even ], [ 0, %dead ]
  %tripled = mul i32 %x, 3
  %finished = icmp uge i32 %turns, %limit
  br i1 %finished, label %done, label %even
even:
  %y = phi i32 [ 2, %entry ], [ %tripled, %odd ]
  %so.far = phi i32 [ 0, %entry ], [ %turns, %odd ]
  %incremented = add i32 %y, 1
  %counted = add i32 %so.far, 1
  br i1 true, label %odd, label %odd2
odd2:
  unreachable
}
