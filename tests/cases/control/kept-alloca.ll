; Here each turn keeps the previous turn's memory, so one variable would be wrong.
; PLAIN-ERROR: each turn of a loop keeps
; PLAIN-ERROR: SPV_INTEL_variable_length_array
; ARRAYS-WRITE: --ext=+SPV_INTEL_variable_length_array
; ARRAYS-SPV: OpExtension "SPV_INTEL_variable_length_array"
; ARRAYS-SPV: OpVariableLengthArrayINTEL
target triple = "spir64-unknown-unknown"

define spir_kernel void @list(i32 %count) {
entry:
  br label %loop
loop:
  %turn = phi i32 [ 0, %entry ], [ %next, %loop ]
  %previous = phi ptr [ null, %entry ], [ %node, %loop ]
  %node = alloca ptr
  store ptr %previous, ptr %node
  %next = add i32 %turn, 1
  %again = icmp ult i32 %next, %count
  br i1 %again, label %loop, label %done
done:
  ret void
}
