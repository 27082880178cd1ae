; ON-WRITE: --ext=+SPV_KHR_poison_freeze --keep-hints
; ON-SPV: OpExtension "SPV_KHR_poison_freeze"
; ON-SPV: OpExecutionMode %test ArithmeticPoisonKHR
; ON-SPV: OpExecutionMode %other ArithmeticPoisonKHR
; ON-SPV: OpDecorate [[SUM:%.*]] NoSignedWrap
; ON-SPV: OpPoisonKHR
; ON-SPV: OpFreezeKHR %uint
; ON-IR: add nsw
; ON-IR: select {{.*}} i32 poison
; ON-IR: freeze i32
; ALL-WRITE: --ext=+all
; ALL-SPV-NOT: Poison
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, i32 %x) {
  %sum = add nsw i32 %x, 1
  %is_zero = icmp eq i32 %x, 0
  %chosen = select i1 %is_zero, i32 poison, i32 %sum
  %frozen = freeze i32 %chosen
  store i32 %frozen, ptr addrspace(1) %out
  ret void
}

define spir_kernel void @other() {
  ret void
}
