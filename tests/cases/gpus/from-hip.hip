// What clang writes for `amdgcnspirv` comes back with its intrinsics, its bounds, its arguments and its local memory.
// TARGET: amdgcn-amd-amdhsa
// GPU-DAG: @table = addrspace(1) externally_initialized
// GPU-DAG: @dynamic_shared = external addrspace(3) global
// GPU: define amdgpu_kernel void @test(ptr addrspace(1) {{.*}}, ptr addrspace(4) byref(%struct.Settings) align 8 {{.*}} [[ATTRIBUTES:#[0-9]+]]
// GPU-DAG: call i32 @llvm.amdgcn.workitem.id.x()
// GPU-DAG: call {{.*}}ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
// GPU-DAG: fence syncscope("workgroup") release
// GPU-DAG: call void @llvm.amdgcn.s.barrier()
// GPU-DAG: atomicrmw fadd ptr {{.*}} syncscope("agent") monotonic
// GPU-DAG: call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 {{.*}}, i32 273, i32 15, i32 15, i1 false)
// GPU-DAG: call i1 @llvm.amdgcn.is.shared(ptr %
// GPU: attributes [[ATTRIBUTES]] = {{.*}}"amdgpu-flat-work-group-size"="1,256"
// GPU-NOT: target-features
struct Settings {
  float scale;
  int steps[5];
  float *source;
};

__attribute__((constant)) int table[4] = {1, 2, 3, 4};

extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, 256))) void test(float *out, Settings settings, int n) {
  extern __attribute__((shared)) float dynamic_shared[];
  int own = __builtin_amdgcn_workitem_id_x();
  int id = own + __builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x();
  dynamic_shared[own] = settings.source[id] * settings.scale + table[n] + settings.steps[n];
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __hip_atomic_fetch_add(out, dynamic_shared[n], __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  out[id] = __builtin_amdgcn_update_dpp(0, own, 0x111, 15, 15, false) + __builtin_amdgcn_is_shared(settings.source);
}
