; ESIMD code keeps a variable in registers, and calls intrinsics that cannot forbid contraction.
; ON-WRITE: --ext=+SPV_INTEL_vector_compute --allow-unknown-intrinsics=llvm.genx.
; ON-VALIDATOR: {{[Ss]}}torage class
; ON-SPV-NOT: ContractionOff
; ON-SPV-DAG: OpDecorate %pinned GlobalVariableOffsetINTEL 192
; ON-SPV-DAG: OpDecorate %pinned Volatile
; ON-SPV: %pinned = OpVariable %_ptr_Function_v16uint Private
; ON-IR: @pinned = global <16 x i32> zeroinitializer
; ON-IR: call {{.*}}@llvm.genx.vstore.v16i32.p0({{.*}}, ptr @pinned)
; ON-IR: "VCByteOffset"="192" "VCGlobalVariable" "VCVolatile"
; The variable stays in registers where the environment has no generic pointers, too.
; OLD-WRITE: --env=opencl1.2 --ext=+SPV_INTEL_vector_compute --allow-unknown-intrinsics=llvm.genx.
; OLD-VALIDATOR: {{[Ss]}}torage class
; OLD-SPV: %pinned = OpVariable %_ptr_Function_v16uint Private
; OFF-WRITE: --allow-unknown-intrinsics=llvm.genx.
; OFF-ERROR: `pinned`, a variable in registers, needs the extension SPV_INTEL_vector_compute
target triple = "spir64-unknown-unknown"

@pinned = global <16 x i32> zeroinitializer, align 64 "VCByteOffset"="192" "VCGlobalVariable" "VCVolatile"

define spir_kernel void @test(<16 x i32> %value) "VCFunction" {
  call void @llvm.genx.vstore.v16i32.p0(<16 x i32> %value, ptr @pinned)
  ret void
}

declare void @llvm.genx.vstore.v16i32.p0(<16 x i32>, ptr) "VCFunction"
