; ERROR: `!reqd_work_group_size` must hold positive integers
target triple = "spir64-unknown-unknown"

define spir_kernel void @none() !reqd_work_group_size !{i32 0, i32 1, i32 1} {
  ret void
}
