// Optimised code keeps its lines, its inlined calls and its variables in every format, and still runs.
// CLANG: -g
// IN: 3 4
// OUT: 25
// RUNTIME: intel pocl

// OPENCL-SPV: OpExtInstImport "OpenCL.DebugInfo.100"
// OPENCL-SPV: DebugInlinedAt 38
// OPENCL-SPV: OpLine {{.*}} 33 19
// OPENCL-SPV-NEXT: OpIMul

// SHADER-WRITE: --debug-info=nonsemantic-shader-100
// SHADER-SPV: OpExtension "SPV_KHR_non_semantic_info"
// SHADER-SPV: OpExtInstImport "NonSemantic.Shader.DebugInfo.100"
// SHADER-SPV: DebugFunctionDefinition
// SHADER-SPV: DebugLine {{.*}} %uint_33 %uint_33 %uint_19 %uint_19
// SHADER-SPV-NEXT: OpIMul

// EXTENDED-WRITE: --debug-info=nonsemantic-shader-200
// EXTENDED-SPV: OpExtInstImport "NonSemantic.Shader.DebugInfo.200"

// IR: define spir_kernel void @test({{.*}} !dbg [[TEST:![0-9]+]]
// IR: #dbg_value(i32 %{{.*}}, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef),
// IR: mul {{.*}}, !dbg [[AT:![0-9]+]]
// IR-DAG: !DICompileUnit(language: DW_LANG_OpenCL, {{.*}}producer: "{{.*}}clang version
// IR-DAG: !DIFile(filename: "lines-and-inlining.cl", {{.*}}checksumkind: CSK_MD5
// IR-DAG: [[TEST]] = distinct !DISubprogram(name: "test", {{.*}}line: 36,
// IR-DAG: !DILocalVariable(name: "x", arg: 1, {{.*}}line: 32,
// IR-DAG: !DILocalVariable(name: "sum", {{.*}}line: 38,
// IR-DAG: [[AT]] = !DILocation(line: 33, column: 19, scope: {{.*}}, inlinedAt:

static uint square(uint x) {
  uint result = x * x;
  return result;
}
kernel void test(global uint *out, global uint *in) {
  uint a = in[0];
  uint sum = square(a) + square(in[1]);
  out[0] = sum;
}
