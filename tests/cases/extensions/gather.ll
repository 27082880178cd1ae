; IN: 1 2
; OFF-OUT: 2 1
; OFF-SPV-NOT: OpExtension
; ON-WRITE: --ext=+SPV_INTEL_masked_gather_scatter
; ON-SPV: OpExtension "SPV_INTEL_masked_gather_scatter"
; ON-SPV: OpMaskedGatherINTEL
; ON-SPV: OpMaskedScatterINTEL
; ON-IR: @llvm.masked.gather.v2i32.v2p1
; ON-IR: @llvm.masked.scatter.v2i32.v2p1
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %from = getelementptr i32, ptr addrspace(1) %in, <2 x i64> <i64 0, i64 1>
  %to = getelementptr i32, ptr addrspace(1) %out, <2 x i64> <i64 1, i64 0>
  %lanes = call <2 x i32> @llvm.masked.gather.v2i32.v2p1(<2 x ptr addrspace(1)> align 4 %from, <2 x i1> splat (i1 true), <2 x i32> zeroinitializer)
  call void @llvm.masked.scatter.v2i32.v2p1(<2 x i32> %lanes, <2 x ptr addrspace(1)> align 4 %to, <2 x i1> splat (i1 true))
  ret void
}
