// The types of C, and what stands in for those that the validator refuses.
// CLANG: -g -O0
// OUT: 7
// RUNTIME: intel pocl
// CROSS: llvm-spirv
// OPENCL-SPV: DebugTypeVector
// SHADER-WRITE: --debug-info=nonsemantic-shader-100
// EXTENDED-WRITE: --debug-info=nonsemantic-shader-200

// IR-DAG: [[UINT:![0-9]+]] = !DIDerivedType(tag: DW_TAG_typedef, name: "uint",
// IR-DAG: [[LIST:![0-9]+]] = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "List", {{.*}}size: 128, elements:
// IR-DAG: name: "next", scope: [[LIST]], {{.*}}baseType: [[NEXT:![0-9]+]], size: 64, offset: 64)
// IR-DAG: [[NEXT]] = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: [[LIST]], size: 64, dwarfAddressSpace: 1)
// IR-DAG: !DICompositeType(tag: DW_TAG_union_type, name: "Bits", {{.*}}size: 32,
// IR-DAG: !DIEnumerator(name: "BELOW", value: -2)
// IR-DAG: !DIEnumerator(name: "FAR", value: 8589934592)
// IR-DAG: name: "mode", {{.*}}size: 3, offset: 5, flags: DIFlagBitField, extraData: i64 0)
// IR-DAG: name: "three", {{.*}}type: [[THREE:![0-9]+]])
// IR-DAG: [[THREE]] = !DICompositeType(tag: DW_TAG_array_type, {{.*}}size: 128, flags: DIFlagVector,
// IR-DAG: name: "wide", {{.*}}type: [[WIDE:![0-9]+]])
// IR-DAG: [[WIDE]] = !DICompositeType(tag: DW_TAG_array_type, {{.*}}size: 512, elements:
// IR-DAG: name: "grid", {{.*}}type: [[GRID:![0-9]+]])
// IR-DAG: [[GRID]] = !DICompositeType(tag: DW_TAG_array_type, {{.*}}size: 96, elements:
// IR-DAG: !DIDerivedType(tag: DW_TAG_volatile_type, baseType: [[UINT]])
// IR-DAG: !DIGlobalVariable(name: "table", {{.*}}isLocal: false, isDefinition: true)
// IR-DAG: !DIGlobalVariable(name: "shared", {{.*}}isLocal: true, isDefinition: true)

#pragma OPENCL EXTENSION __cl_clang_bitfields : enable

typedef struct List List;
struct List { uint value; global List *next; };
typedef union { float real; int integer; } Bits;
enum Range { BELOW = -2, FAR = 1L << 33 };
struct Packed { uint low : 5, mode : 3; };
constant uint table[2] = {3, 4};

kernel void test(global uint *out) {
  local uint shared[2];
  List head = {table[0], 0};
  Bits bits = {1.0f};
  enum Range range = BELOW;
  struct Packed packed = {1, 2};
  float3 three = 0;
  int16 wide = 0;
  short grid[2][3];
  volatile uint kept = table[1];
  shared[0] = kept;
  out[0] = head.value + shared[0];
}
