; 4000 work-items update the bytes of one word, and the halves of two more. No update may disturb a neighbour.
; Each byte gets 1000 times its number plus one, and each half 2000 times.
; WORK-ITEMS: 100
; WORK-GROUPS: 40
; OUT: 0xa0b8d0e8 0x0fa007d0 0x0f9f0f9e
target triple = "spir64-unknown-unknown"

declare spir_func i64 @_Z13get_global_idj(i32)

define spir_kernel void @test(ptr addrspace(1) %out) {
  %id = call spir_func i64 @_Z13get_global_idj(i32 0)
  %quarter = and i64 %id, 3
  %byte = getelementptr i8, ptr addrspace(1) %out, i64 %quarter
  %number = trunc i64 %quarter to i8
  %step = add i8 %number, 1
  atomicrmw add ptr addrspace(1) %byte, i8 %step syncscope("device") monotonic

  %side = and i64 %id, 1
  %sums = getelementptr i16, ptr addrspace(1) %out, i64 2
  %sum = getelementptr i16, ptr addrspace(1) %sums, i64 %side
  %which = trunc i64 %side to i16
  %stride = add i16 %which, 1
  atomicrmw add ptr addrspace(1) %sum, i16 %stride syncscope("device") monotonic

  %largest = getelementptr i16, ptr addrspace(1) %sum, i64 2
  %own = trunc i64 %id to i16
  atomicrmw umax ptr addrspace(1) %largest, i16 %own syncscope("device") monotonic
  ret void
}
