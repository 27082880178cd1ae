; ROCm tells its own flavour by the generator's version, and dynamic local memory by the length of its array.
; SPV: Generator: {{.*}}; 65535
; SPV: [[LENGTH:%[a-z_0-9]+]] = OpConstant %ulong 4294967295
; SPV: OpTypeArray %uint [[LENGTH]]
; IR: target triple = "spirv64-amd-amdhsa"
; IR: @pool = external addrspace(3) global [0 x i32]
; IR: call {{.*}}@llvm.amdgcn.s.barrier()
target triple = "spirv64-amd-amdhsa"

@pool = external addrspace(3) global [0 x i32], align 4

define spir_kernel void @test(i32 %index) {
  %place = getelementptr i32, ptr addrspace(3) @pool, i32 %index
  store i32 7, ptr addrspace(3) %place
  call void @llvm.amdgcn.s.barrier()
  ret void
}
