; This is how clang 14 spells CLK_NULL_EVENT.
; RELEASE: 14
; SPV: [[EVENT:%[a-zA-Z_0-9]+]] = OpTypeDeviceEvent
; SPV: OpConstantNull [[EVENT]]
target triple = "spir64-unknown-unknown"

%opencl.clk_event_t = type opaque

declare spir_func zeroext i1 @_Z14is_valid_event12ocl_clkevent(%opencl.clk_event_t*)

define spir_kernel void @k(i8 addrspace(1)* %out) {
  %valid = call spir_func i1 @_Z14is_valid_event12ocl_clkevent(%opencl.clk_event_t* inttoptr (i64 -1 to %opencl.clk_event_t*))
  %byte = zext i1 %valid to i8
  store i8 %byte, i8 addrspace(1)* %out
  ret void
}
