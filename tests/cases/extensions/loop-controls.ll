; A loop without an exit has no merge block, so only the unstructured form can hold its controls.
; ON-WRITE: --ext=+SPV_INTEL_fpga_loop_controls,+SPV_INTEL_unstructured_loop_controls
; ON-SPV-DAG: OpExtension "SPV_INTEL_fpga_loop_controls"
; ON-SPV-DAG: OpExtension "SPV_INTEL_unstructured_loop_controls"
; ON-SPV: OpLoopMerge {{.*}} InitiationInterval{{[A-Z]*}}|NoFusion{{[A-Z]*}} 2
; ON-SPV: OpLoopControlINTEL 131072 4
; ON-IR-DAG: !{!"llvm.loop.ii.count", i32 2}
; ON-IR-DAG: !{!"llvm.loop.max_concurrency.count", i32 4}
; OFF-SPV-NOT: OpLoop
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, i32 %count) {
entry:
  br label %counted
counted:
  %index = phi i32 [ 0, %entry ], [ %next, %counted ]
  %next = add i32 %index, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %counted, label %endless, !llvm.loop !0
endless:
  store volatile i32 %next, ptr addrspace(1) %out
  br label %endless, !llvm.loop !1
}

!0 = distinct !{!0, !{!"llvm.loop.fusion.disable"}, !{!"llvm.loop.ii.count", i32 2}}
!1 = distinct !{!1, !{!"llvm.loop.max_concurrency.count", i32 4}}
