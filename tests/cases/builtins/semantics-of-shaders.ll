; Two orders become the one that is both, and a shader's buffers are global memory.
; SPV: OpControlBarrier %uint_2 %uint_2 %uint_264
; SPV: OpControlBarrier %uint_2 %uint_2 %uint_528
target triple = "spir64-unknown-unknown"

declare void @__spirv_ControlBarrier(i32, i32, i32)

define void @wait() {
  call void @__spirv_ControlBarrier(i32 2, i32 2, i32 u0x106)
  call void @__spirv_ControlBarrier(i32 2, i32 2, i32 u0x50)
  ret void
}
