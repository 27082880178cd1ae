// How each target passes a struct, local memory and constants, and how it bounds a work-group.
// COMPILERS: clang-15 clang-19 clang-23
// OPENCL-TARGET: nvptx64-nvidia-nvcl
// OPENCL-GPU: target triple = "nvptx64-nvidia-nvcl"
// OPENCL-GPU: define ptx_kernel void @test(ptr addrspace(1) {{.*}}, ptr byval(%struct.Settings) align 8 {{.*}}, ptr addrspace(3) {{.*}}, ptr addrspace(4)
// OPENCL-GPU: "nvvm.reqntid"="8,4,1"
// CUDA-TARGET: nvptx64-nvidia-cuda
// CUDA-GPU: define ptx_kernel void @test(ptr addrspace(1) {{.*}}, ptr byval(%struct.Settings) align 8 {{.*}}, i32 [[OFFSET:%[0-9]+]], ptr addrspace(1)
// CUDA-GPU: getelementptr i8, ptr addrspace(3) @__spivot_dynamic_shared_memory, i32 [[OFFSET]]
// AMD-TARGET: amdgcn-amd-amdhsa
// AMD-GPU: define amdgpu_kernel void @test(ptr addrspace(1) {{.*}}, ptr addrspace(4) byref(%struct.Settings) align 8 {{.*}}, ptr addrspace(3) {{.*}}, ptr addrspace(4)
// AMD-GPU: call void @llvm.memcpy.p5.p4.i64({{.*}}, i64 24,
// AMD-GPU: "amdgpu-flat-work-group-size"="32,32"
struct Settings {
  int steps[3];
  long scale;
};

kernel __attribute__((reqd_work_group_size(8, 4, 1))) void test(global long *out, struct Settings settings,
                                                                local long *shared, constant int *table) {
  settings.steps[table[0]]++;
  shared[table[1]] = settings.steps[table[2]] * settings.scale;
  out[0] = shared[table[3]];
}
