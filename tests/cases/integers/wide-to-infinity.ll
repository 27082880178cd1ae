; An integer beyond the largest float rounds to infinity.
; IN: 0 0 0 0 0 0xffff8000
; OUT: 0xff800000 0x7f800000
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %huge = load i192, ptr addrspace(1) %in, align 4
  %signed = sitofp i192 %huge to float
  %unsigned = uitofp i192 %huge to float
  store float %signed, ptr addrspace(1) %out, align 4
  %out1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store float %unsigned, ptr addrspace(1) %out1, align 4
  ret void
}
