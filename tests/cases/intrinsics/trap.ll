; The check that leads to a trap stays.
; IN: 0
; OUT: 7
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %value = load i32, ptr addrspace(1) %in, align 4
  store i32 7, ptr addrspace(1) %out
  %bad = icmp eq i32 %value, 0
  br i1 %bad, label %fail, label %fine
fail:
  call void @llvm.trap()
  unreachable
fine:
  store i32 9, ptr addrspace(1) %out
  ret void
}
