// A kernel's attributes become execution modes, and the module has the lowest version that they allow.
// PLAIN-SPV: Version: 1.1
// PLAIN-SPV-DAG: LocalSize 8 4 1
// PLAIN-SPV-DAG: LocalSizeHint 2 2 2
// PLAIN-SPV-DAG: SubgroupSize 16
// PLAIN-SPV-DAG: VecTypeHint 262149
// PLAIN-IR: !reqd_work_group_size
// OLD-WRITE: --max-version 1.0
// OLD-ERROR: SubgroupSize
// OLD-ERROR: 1.1

__attribute__((reqd_work_group_size(8, 4, 1), work_group_size_hint(2, 2, 2), vec_type_hint(float4)))
__attribute__((intel_reqd_sub_group_size(16)))
kernel void tuned(global float *out) { out[0] = 1; }
