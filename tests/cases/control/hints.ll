; Loop and function controls, branch weights, flags and memory operands. A hint raises the version only if asked.
; PLAIN-SPV: Version: 1.0
; WRAP-SPV: Version: 1.0
; WRAP-SPV: OpExtension "SPV_KHR_no_integer_wrap_decoration"
; KEPT-WRITE: --keep-hints
; KEPT-SPV: Version: 1.4
; KEPT-IR: add nsw i32
; CAPPED-WRITE: --keep-hints --max-version 1.3
; CAPPED-SPV: Version: 1.0
; SPV: FPFastMathMode NotNaN
; SPV: OpFunction %void DontInline
; SPV: OpLoad %float {{%.*}} Volatile|Aligned 8
; SPV: OpStore {{.*}} Aligned|Nontemporal 4
; SPV: OpLoopMerge {{.*}} DontUnroll
; SPV: OpBranchConditional {{.*}} 90 10
; PLAIN-SPV-NOT: NoSignedWrap
; WRAP-WRITE: --ext=+SPV_KHR_no_integer_wrap_decoration
; WRAP-IR: add nsw i32
; IR: !"llvm.loop.unroll.disable"
target triple = "spir64-unknown-unknown"

define spir_func void @scale(ptr addrspace(1) %data, i32 %count) noinline {
entry:
  br label %loop
loop:
  %turn = phi i32 [ 0, %entry ], [ %next, %loop ]
  %value = load volatile float, ptr addrspace(1) %data, align 8
  %doubled = fadd nnan float %value, %value
  store float %doubled, ptr addrspace(1) %data, align 4, !nontemporal !3
  %next = add nsw i32 %turn, 1
  %again = icmp slt i32 %next, %count
  br i1 %again, label %loop, label %done, !llvm.loop !0, !prof !2
done:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
!2 = !{!"branch_weights", i32 90, i32 10}
!3 = !{i32 1}
