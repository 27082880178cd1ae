//! The names that front ends give to the decorations and execution modes of vendors' extensions.
//!
//! Any decoration or mode can be given by its number, in `!spirv.Decorations` and its kin. These are the ones that
//! have a name as well. The grammar tells their operands.

use spivot_llvm::ir::{Module, Variable};

use crate::spirv::{Decoration, ExecutionMode};

/// The attribute of a call that bounds its error, in units of the last place.
pub const MAX_ERROR_ATTRIBUTE: &str = "fpbuiltin-max-error";
/// The annotation that stands for `OpFPGARegALTERA`.
pub const FPGA_REGISTER: &str = "__builtin_intel_fpga_reg";

/// Metadata of a function or variable, which holds the operands. Without any, it holds 1.
pub const METADATA: &[(&str, Decoration)] = &[
    ("stall_enable", Decoration::StallEnableALTERA),
    ("stall_free", Decoration::StallFreeALTERA),
    ("initiation_interval", Decoration::InitiationIntervalALTERA),
    ("max_concurrency", Decoration::MaxConcurrencyALTERA),
    ("pipeline_kernel", Decoration::PipelineEnableALTERA),
    ("io_pipe_id", Decoration::IOPipeStorageALTERA),
    ("loop_fuse", Decoration::FuseLoopsInFunctionALTERA),
];

/// Each decoration of a draft, and the one that has replaced it. Either stands for the other where the target lacks it.
pub const DRAFT_DECORATIONS: &[[Decoration; 2]] = &[
    [Decoration::DraftHostAccessINTEL, Decoration::HostAccessINTEL],
    [Decoration::DraftInitModeINTEL, Decoration::InitModeALTERA],
    [Decoration::ImplementInCSRINTEL, Decoration::ImplementInRegisterMapALTERA],
];

/// The draft's numbers for reading, writing, both and neither, each with that of `HostAccessINTEL`.
pub const HOST_ACCESSES: &[[u32; 2]] = &[[0, 1], [1, 2], [2, 3], [3, 0]];

/// The size of sub-group with which a kernel asks for the device's primary one.
pub const PRIMARY_SUB_GROUP_SIZE: u32 = u32::MAX;

/// The attribute of a variable that each hardware thread of explicit SIMD code has for itself, if it is private.
const REGISTER_ATTRIBUTE: &str = "VCGlobalVariable";

/// Whether a variable has that attribute.
pub fn asks_for_registers(module: &Module, variable: &Variable) -> bool {
    module.attributes[variable.attributes].own.text(REGISTER_ATTRIBUTE).is_some()
}

/// The attribute of such a variable that stands for `Volatile`.
pub const VOLATILE_ATTRIBUTE: &str = "VCVolatile";

/// How AMD's flavour of SPIR-V differs from the plain one.
pub mod amd {
    pub const TRIPLE: &str = "spirv64-amd-amdhsa";
    /// The lower half of the header's word for the generator.
    pub const GENERATOR_VERSION: u32 = 0xFFFF;
    /// The length of a local array whose size the launch gives. LLVM 23 writes 2^64 - 1.
    pub const UNSIZED: u64 = u32::MAX as u64;

    /// A variable that lists the questions about the processor. Each is a text, a space, its SpecId and a NUL.
    pub const PREDICATES: &[u8] = b"llvm.amdgcn.feature.predicate.ids";

    pub fn is_target(triple: &str) -> bool {
        triple.split('-').nth(1) == Some("amd")
    }
}

/// The two operands of `MathOpDSPModeALTERA`, each in a function's metadata of its own.
pub const DSP_METADATA: [&str; 2] = ["prefer_dsp", "propagate_dsp_preference"];

/// Metadata of a kernel, which holds the operands. Missing dimensions are 1.
pub const MODE_METADATA: &[(&str, ExecutionMode)] = &[
    ("max_work_group_size", ExecutionMode::MaxWorkgroupSizeINTEL),
    ("max_global_work_dim", ExecutionMode::MaxWorkDimINTEL),
    ("no_global_work_offset", ExecutionMode::NoGlobalOffsetINTEL),
    ("num_simd_work_items", ExecutionMode::NumSIMDWorkitemsINTEL),
    ("scheduler_target_fmax_mhz", ExecutionMode::SchedulerTargetFmaxMhzINTEL),
];

/// `!ip_interface` holds the first string, and the second if the mode's operand is 1.
pub const INTERFACES: &[([&str; 2], ExecutionMode)] = &[
    (["streaming", "stall_free_return"], ExecutionMode::StreamingInterfaceINTEL),
    (["csr", "wait_for_done_write"], ExecutionMode::RegisterMapInterfaceINTEL),
];

/// String attributes of a function, parameter or variable. The value is the operand, if there is one.
pub const ATTRIBUTES: &[(&str, Decoration)] = &[
    ("referenced-indirectly", Decoration::ReferencedIndirectlyINTEL),
    ("VCFunction", Decoration::VectorComputeFunctionINTEL),
    ("VCStackCall", Decoration::StackCallINTEL),
    ("VCCallable", Decoration::VectorComputeCallableFunctionINTEL),
    ("VCSIMTCall", Decoration::SIMTCallINTEL),
    ("VCArgumentIOKind", Decoration::FuncParamIOKindINTEL),
    ("VCMediaBlockIO", Decoration::MediaBlockIOINTEL),
    (REGISTER_ATTRIBUTE, Decoration::VectorComputeVariableINTEL),
    ("VCByteOffset", Decoration::GlobalVariableOffsetINTEL),
];

/// String attributes of a kernel. The value is the operand.
pub const MODE_ATTRIBUTES: &[(&str, ExecutionMode)] = &[
    ("VCSLMSize", ExecutionMode::SharedLocalMemorySizeINTEL),
    ("VCNamedBarrierCount", ExecutionMode::NamedBarrierCountINTEL),
];

/// The value of the attribute `VCFloatControl`, which is a hardware control register.
pub mod float_control {
    use super::ExecutionMode as Mode;

    pub const ATTRIBUTE: &str = "VCFloatControl";
    pub const ALTERNATIVE: u32 = 1;
    pub const ROUNDING_SHIFT: u32 = 4;
    /// The register's two bits select a row: the execution mode, and the number of the `FPRoundingMode`.
    pub const ROUNDINGS: [(Mode, u32); 4] = [
        (Mode::RoundingModeRTE, 0),
        (Mode::RoundingModeRTPINTEL, 2),
        (Mode::RoundingModeRTNINTEL, 3),
        (Mode::RoundingModeRTZ, 1),
    ];
    /// Each width, and the bit that keeps its subnormals.
    pub const KEEP_SUBNORMALS: [(u32, u32); 3] = [(64, 1 << 6), (32, 1 << 7), (16, 1 << 10)];
}

/// `{name:operands}` in an annotation. Where the name includes an operand, the decoration has none.
pub const ANNOTATIONS: &[(&str, Decoration)] = &[
    ("register:1", Decoration::RegisterALTERA),
    ("memory", Decoration::MemoryALTERA),
    ("numbanks", Decoration::NumbanksALTERA),
    ("bankwidth", Decoration::BankwidthALTERA),
    ("private_copies", Decoration::MaxPrivateCopiesALTERA),
    ("pump:1", Decoration::SinglepumpALTERA),
    ("pump:2", Decoration::DoublepumpALTERA),
    ("max_replicates", Decoration::MaxReplicatesALTERA),
    ("simple_dual_port:1", Decoration::SimpleDualPortALTERA),
    ("merge", Decoration::MergeALTERA),
    ("bank_bits", Decoration::BankBitsALTERA),
    ("force_pow2_depth", Decoration::ForcePow2DepthALTERA),
    ("stride_size", Decoration::StridesizeALTERA),
    ("word_size", Decoration::WordsizeALTERA),
    ("true_dual_port", Decoration::TrueDualPortALTERA),
];

/// How an annotation for an FPGA's load-store unit starts: `{params:FLAGS}{cache-size:BYTES}`.
pub const ACCESS_ANNOTATION: &str = "{params:";
/// The flags, from the lowest bit.
pub const ACCESS_FLAGS: [Decoration; 4] = [
    Decoration::BurstCoalesceALTERA,
    Decoration::CacheSizeALTERA,
    Decoration::DontStaticallyCoalesceALTERA,
    Decoration::PrefetchALTERA,
];
