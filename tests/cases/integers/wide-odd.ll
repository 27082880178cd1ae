; A width that is no multiple of a limb, through a call, a switch and memory.
; IN: 1 2 3 4 5 6 0x80
; OUT: 1 4 10 20 35 56 70 0
; OUT: 3
target triple = "spir64-unknown-unknown"

define internal spir_func i200 @square(i200 %value) noinline {
  %square = mul i200 %value, %value
  ret i200 %square
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %a = load i200, ptr addrspace(1) %in, align 4
  %square = call spir_func i200 @square(i200 %a)
  %extended = sext i200 %square to i256
  store i256 %extended, ptr addrspace(1) %out, align 4
  %top = lshr i200 %a, 128
  %key = trunc i200 %top to i72
  switch i72 %key, label %done [
    i72 25769803781, label %low
    i72 2361183241460592410629, label %whole
  ]
low:
  br label %done
whole:
  br label %done
done:
  %taken = phi i32 [ 1, %entry ], [ 2, %low ], [ 3, %whole ]
  %out8 = getelementptr i32, ptr addrspace(1) %out, i64 8
  store i32 %taken, ptr addrspace(1) %out8, align 4
  ret void
}
