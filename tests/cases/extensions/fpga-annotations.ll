; Groups in braces become decorations where the target has them, and else stay one annotation.
; ON-WRITE: --ext=+SPV_INTEL_fpga_memory_attributes,+SPV_INTEL_fpga_memory_accesses,+SPV_INTEL_fpga_reg
; ON-SPV-DAG: OpExtension "SPV_INTEL_fpga_memory_accesses"
; ON-SPV-DAG: OpExtension "SPV_INTEL_fpga_memory_attributes"
; ON-SPV-DAG: OpExtension "SPV_INTEL_fpga_reg"
; ON-SPV-DAG: Memory{{[A-Z]*}} "MLAB"
; ON-SPV-DAG: BankBits{{[A-Z]*}} 4 5
; ON-SPV-DAG: Merge{{[A-Z]*}} "a" "depth"
; ON-SPV-DAG: UserSemantic "{5827:many}"
; ON-SPV-DAG: BurstCoalesce
; ON-SPV-DAG: CacheSize{{[A-Z]*}} 512
; ON-SPV: OpFPGAReg
; ON-IR: c"{bank_bits:4,5}\00"
; ON-IR: call i32 @llvm.annotation
; OFF-SPV: UserSemantic "{memory:MLAB}{5835:\"4,5\"}{merge:a:depth}{5827:many}"
; OFF-SPV-NOT: OpFPGAReg
; OLD-WRITE: --max-version 1.2
; OLD-WARNING: an annotation is dropped: it needs SPIR-V 1.4
target triple = "spir64-unknown-unknown"

@memory = private constant [54 x i8] c"{memory:MLAB}{5835:\224,5\22}{merge:a:depth}{5827:many}\00\00\00", section "llvm.metadata"
@access = private constant [27 x i8] c"{params:3}{cache-size:512}\00", section "llvm.metadata"
@register = private constant [25 x i8] c"__builtin_intel_fpga_reg\00", section "llvm.metadata"

define spir_kernel void @test(ptr addrspace(1) %out, i32 %number) {
  %local = alloca [8 x i32]
  call void @llvm.var.annotation(ptr %local, ptr @memory, ptr null, i32 0, ptr null)
  %burst = call ptr addrspace(1) @llvm.ptr.annotation(ptr addrspace(1) %out, ptr @access, ptr null, i32 0, ptr null)
  %held = call i32 @llvm.annotation(i32 %number, ptr @register, ptr null, i32 0)
  store i32 %held, ptr addrspace(1) %burst
  ret void
}
