; A kernel's plain pointer is a global one, also if another kernel calls it with a private one.
; PASS: buffers
; AFTER: define spir_kernel void @inner(ptr addrspace(1) %to)
; NEW-SPV: OpTypePointer CrossWorkgroup
; OLD-WRITE: --env opencl1.2
; OLD-SPV-NOT: Generic
; OUT: 7 7
target triple = "spir64-unknown-unknown"

define spir_kernel void @inner(ptr %to) {
  store i32 7, ptr %to
  ret void
}

define spir_kernel void @test(ptr %out, ptr %in) {
  %own = alloca i32
  call void @inner(ptr %own)
  call void @inner(ptr %out)
  %x = load i32, ptr %own
  %second = getelementptr i32, ptr %out, i64 1
  store i32 %x, ptr %second
  ret void
}
