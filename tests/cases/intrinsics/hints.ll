; Hints are dropped unless their extension is on.
; IN: 5
; OUT: 5
; OFF-SPV-NOT: OpExtension
; ON-WRITE: --ext=+SPV_KHR_expect_assume
; ON-SPV: OpExtension "SPV_KHR_expect_assume"
; ON-SPV: OpAssumeTrueKHR
; ON-SPV: OpExpectKHR
; ON-IR: @llvm.assume
; ON-IR: @llvm.expect
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %value = load i32, ptr addrspace(1) %in, align 4
  %positive = icmp sgt i32 %value, 0
  call void @llvm.assume(i1 %positive)
  call void @llvm.sideeffect()
  %expected = call i32 @llvm.expect(i32 %value, i32 5)
  store i32 %expected, ptr addrspace(1) %out, align 4
  ret void
}
