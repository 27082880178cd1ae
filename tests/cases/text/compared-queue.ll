; With typed pointers a queue can be compared, which is valid IR and no SPIR-V.
; ERROR: `target("spirv.Queue")` is used as a pointer or a number
; ERROR-NEXT: compared-queue.ll:9:11, in function `k`
target triple = "spir64-unknown-unknown"

%opencl.queue_t = type opaque

define spir_kernel void @k(%opencl.queue_t* %queue) {
  %none = icmp eq %opencl.queue_t* %queue, null
  ret void
}
