// Debug information takes a form that the device reads or ignores, and else is left out.
// CLANG: -g
// NONE-WRITE: --env=opencl1.2
// NONE-WARNING: debug information is left out
// NONE-SPV-NOT: DebugInfo
// IGNORED-WRITE: --env=opencl3.0 --ext=+SPV_KHR_non_semantic_info
// IGNORED-SPV: OpExtInstImport "NonSemantic.Shader.DebugInfo.100"
// KNOWN-WRITE: --env=opencl3.0 --features=+cl_khr_spirv_extended_debug_info
// KNOWN-SPV: OpExtInstImport "OpenCL.DebugInfo.100"
// OUT: 7
kernel void test(global uint *out) { out[0] = 7; }
