"""The grammar of Intel's draft extensions, which SPIRV-Headers lacks.

Their specifications are in the repository intel/llvm, under sycl/doc/design/spirv-extensions. Where Intel's compilers
depart from a specification, this follows the compilers.
"""

from typing import Any

Json = dict[str, Any]

# Each extension's capabilities, without the suffix INTEL.
CAPABILITIES: dict[str, dict[str, int]] = {
    "16bit_atomics": {
        "AtomicBFloat16Add": 6255,
        "AtomicBFloat16MinMax": 6256,
        "AtomicInt16CompareExchange": 6260,
        "Int16Atomics": 6261,
        "AtomicBFloat16LoadStore": 6262,
    },
    "bfloat16_arithmetic": {"BFloat16Arithmetic": 6226},
    "device_barrier": {"DeviceBarrier": 6185},
    "float4": {"Float4E2M1": 6212, "Float4E2M1CooperativeMatrix": 6213},
    "fp_conversions": {"FloatConversions": 6215},
    "global_variable_decorations": {"GlobalVariableDecorations": 6146},
    "hw_thread_queries": {"HWThreadQuery": 6134},
    "joint_matrix": {
        "CooperativeMatrixCheckedInstructions": 6192,
        "CooperativeMatrixOffsetInstructions": 6238,
        "CooperativeMatrixPrefetch": 6411,
        "CooperativeMatrixInvocationInstructions": 6435,
    },
    "sigmoid": {"Sigmoid": 6167},
    "subgroup_requirements": {"SubgroupRequirements": 6445},
    "subgroup_scaled_matrix_multiply_accumulate": {"SubgroupScaledMatrixMultiplyAccumulate": 6263},
    "token_type": {"TokenType": 6112},
}

# Further extensions that bring a capability.
SECOND_EXTENSIONS: dict[str, str] = {
    "ArithmeticFenceEXT": "SPV_INTEL_arithmetic_fence",
    "AtomicBFloat16AddINTEL": "SPV_INTEL_shader_atomic_bfloat16",
    "AtomicBFloat16MinMaxINTEL": "SPV_INTEL_shader_atomic_bfloat16",
    "TensorFloat32RoundingINTEL": "SPV_INTEL_tensor_float32_rounding",
}

# By capability: each instruction's name, opcode, class and operands, as `operands` spells them.
ROUNDING = "Result, Value, Seed, Next Seed?"
BOUNDS = "MemoryLayout, Height, Width"
ACCESS = "Stride?, :MemoryAccess?"
INSTRUCTIONS: dict[str, list[tuple[str, int, str, str]]] = {
    "CooperativeMatrixCheckedInstructions": [
        ("CooperativeMatrixLoadChecked", 6193, "Memory", f"Result, Pointer, X, Y, {BOUNDS}, {ACCESS}"),
        ("CooperativeMatrixStoreChecked", 6194, "Memory", f"Pointer, X, Y, Object, {BOUNDS}, {ACCESS}"),
        ("CooperativeMatrixConstructChecked", 6195, "Composite", "Result, X, Y, Height, Width, Value"),
    ],
    "CooperativeMatrixOffsetInstructions": [
        ("CooperativeMatrixLoadOffset", 6239, "Memory", f"Result, Pointer, Rows, Columns, MemoryLayout, {ACCESS}"),
        ("CooperativeMatrixStoreOffset", 6240, "Memory", f"Pointer, Rows, Columns, Object, MemoryLayout, {ACCESS}"),
    ],
    "CooperativeMatrixPrefetch": [
        ("CooperativeMatrixPrefetch", 6449, "Memory", "Pointer, Rows, Columns, Level:LiteralInteger, Layout, Stride?"),
    ],
    "CooperativeMatrixInvocationInstructions": [
        ("JointMatrixGetElementCoord", 6440, "Group", "Result, Matrix, Index"),
        ("CooperativeMatrixApplyFunction", 6448, "Group", "Result, Function Object, Matrix"),
    ],
    "FloatConversions": [
        ("ClampConvertFToF", 6216, "Conversion", "Result, Value"),
        ("StochasticRoundFToF", 6217, "Conversion", ROUNDING),
        ("ClampStochasticRoundFToF", 6218, "Conversion", ROUNDING),
        ("ClampStochasticRoundFToS", 6219, "Conversion", ROUNDING),
        ("ClampConvertFToS", 6424, "Conversion", "Result, Value"),
    ],
    "Sigmoid": [("FSigmoid", 6168, "Arithmetic", "Result, Value")],
    "SubgroupScaledMatrixMultiplyAccumulate": [
        (
            "SubgroupScaledMatrixMultiplyAccumulate",
            6264,
            "Group",
            "Result, K Dim, Matrix A, Matrix B, Matrix C, Scale A, Scale B, :MatrixMultiplyAccumulateOperands?",
        ),
    ],
    "TokenType": [("TypeToken", 6113, "Type-Declaration", ":IdResult")],
}

# Each enumerant's kind, name, value, capability and operands.
ENUMERANTS: list[tuple[str, str, int, str, str]] = [
    ("BuiltIn", "SubDeviceID", 6135, "HWThreadQuery", ""),
    ("BuiltIn", "GlobalHWThreadID", 6136, "HWThreadQuery", ""),
    ("BuiltIn", "DeviceBarrierValid", 6186, "DeviceBarrier", ""),
    ("Decoration", "DraftHostAccess", 6147, "GlobalVariableDecorations", "Access:LiteralInteger, Name:LiteralString"),
    ("Decoration", "DraftInitMode", 6148, "GlobalVariableDecorations", "Trigger:LiteralInteger"),
    ("Decoration", "ImplementInCSR", 6149, "GlobalVariableDecorations", "Value:LiteralInteger"),
    (
        "Decoration",
        "ArgumentAttribute",
        6409,
        "FunctionPointers",
        "Argument:LiteralInteger, :FunctionParameterAttribute",
    ),
    ("ExecutionMode", "NamedSubgroupSize", 6446, "SubgroupRequirements", "Size:LiteralInteger"),
    ("ExecutionMode", "SubgroupLaneMapping", 6447, "SubgroupRequirements", "Mapping:LiteralInteger"),
    ("FPEncoding", "Float4E2M1", 6214, "Float4E2M1", ""),
]

# The enumerants that need no capability, by extension and kind.
PRODUCT = "MatrixMultiplyAccumulateOperands"
PLAIN_ENUMERANTS: dict[tuple[str, str], dict[str, int]] = {
    ("joint_matrix", "CooperativeMatrixLayout"): {"Packed": 2},
    ("joint_matrix", "CooperativeMatrixOperands"): {
        "MatrixAAndBTF32Components": 0x20,
        "MatrixAAndBBFloat16Components": 0x40,
        "MatrixCBFloat16Components": 0x80,
        "MatrixResultBFloat16Components": 0x100,
    },
    ("subgroup_matrix_multiply_accumulate_float8", PRODUCT): {
        "MatrixAPackedFloat8E4M3": 0x4000,
        "MatrixBPackedFloat8E4M3": 0x8000,
        "MatrixAPackedFloat8E5M2": 0x10000,
        "MatrixBPackedFloat8E5M2": 0x20000,
    },
    ("subgroup_matrix_multiply_accumulate_float4", PRODUCT): {
        "MatrixAPackedFloat4E2M1": 0x40000,
        "MatrixBPackedFloat4E2M1": 0x80000,
    },
    ("subgroup_scaled_matrix_multiply_accumulate", PRODUCT): {
        "ScaleAFloat8E8M0": 0x100000,
        "ScaleBFloat8E8M0": 0x200000,
    },
}


def operands(spelling: str) -> list[Json]:
    """Of a list such as `Result, Pointer, Level:LiteralInteger, Stride?`. An operand that names no kind is an id."""
    specs: list[Json] = []
    for item in filter(None, spelling.split(", ")):
        name, _, kind = item.rstrip("?*").partition(":")
        if item == "Result":
            specs += [{"kind": "IdResultType"}, {"kind": "IdResult"}]
        else:
            specs.append({"kind": kind or "IdRef", "name": name, "quantifier": item[len(item.rstrip("?*")) :]})
    return specs


def add_drafts(core: Json) -> None:
    enumerants = {kind["kind"]: kind.get("enumerants", []) for kind in core["operand_kinds"]}

    def add(kind: str, name: str, value: int, **rest: list[Any]) -> None:
        enumerants[kind].append({"enumerant": f"{name}INTEL", "value": value, "version": "None", **rest})

    for extension, capabilities in CAPABILITIES.items():
        for name, value in capabilities.items():
            add("Capability", name, value, extensions=[f"SPV_INTEL_{extension}"])
    for kind, name, value, capability, spelling in ENUMERANTS:
        add(kind, name, value, capabilities=[f"{capability}INTEL"], parameters=operands(spelling))
    for (extension, kind), values in PLAIN_ENUMERANTS.items():
        for name, value in values.items():
            add(kind, name, value, extensions=[f"SPV_INTEL_{extension}"])
    for entry in enumerants["Capability"]:
        if entry["enumerant"] in SECOND_EXTENSIONS:
            entry["extensions"].append(SECOND_EXTENSIONS[entry["enumerant"]])
    for entry in enumerants["Decoration"]:
        if entry["enumerant"] == "FuseLoopsInFunctionALTERA":
            entry["parameters"] = operands("Depth and Independence:LiteralInteger*")
    for entry in core["instructions"]:
        if entry["opname"] == "OpAtomicFAddEXT":
            entry["capabilities"].append("AtomicBFloat16AddINTEL")
        elif entry["opname"] in ("OpAtomicFMinEXT", "OpAtomicFMaxEXT"):
            entry["capabilities"].append("AtomicBFloat16MinMaxINTEL")
    for capability, rows in INSTRUCTIONS.items():
        for name, opcode, group, spelling in rows:
            needs = {"capabilities": [f"{capability}INTEL"], "version": "None"}
            entry = {"opname": f"Op{name}INTEL", "class": group, "opcode": opcode, "operands": operands(spelling)}
            core["instructions"].append(entry | needs)
            if name == "JointMatrixGetElementCoord":
                core["instructions"][-1]["aliases"] = ["OpCooperativeMatrixGetElementCoordINTEL"]
