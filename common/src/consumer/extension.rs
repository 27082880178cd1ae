//! The extensions that options may name. `docs/extensions.md` is generated from this table.

/// What the writer does with input that would use an extension, when the extension is off.
#[cfg(test)]
pub(super) enum Off {
    /// It is a hint, and is left out.
    Dropped,
    /// Core SPIR-V does the job, with this.
    Instead(&'static str),
    /// It is part of this version of SPIR-V, and an error below it.
    Since(&'static str),
    Refused,
    /// The name is accepted, and no LLVM IR is translated to it.
    Unused,
    /// It is another name of this extension.
    Renames(Extension),
}

macro_rules! extensions {
    ($($name:ident: $purpose:literal, $off:expr;)*) => {
        /// Where several provide one feature, the first in this order is preferred.
        #[allow(non_camel_case_types)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Extension {
            $($name,)*
        }

        impl Extension {
            pub const ALL: &[Self] = &[$(Self::$name,)*];

            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$name => stringify!($name),)*
                }
            }

            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $(stringify!($name) => Some(Self::$name),)*
                    _ => None,
                }
            }

            #[cfg(test)]
            pub(super) fn description(self) -> (&'static str, Off) {
                use Off::*;
                match self {
                    $(Self::$name => ($purpose, $off),)*
                }
            }
        }
    };
}

extensions! {
    SPV_KHR_abort: "`__spirv_AbortKHR`, and by name `llvm.trap`", Instead("a return from every function up to the kernel");
    SPV_KHR_bfloat16: "The `bfloat` type", Instead("16-bit integers, with arithmetic in `float`");
    SPV_KHR_bit_instructions: "Bit reversal and bit fields", Instead("shifts and masks");
    SPV_KHR_cooperative_matrix: "Matrices that a subgroup shares", Refused;
    SPV_KHR_expect_assume: "`llvm.expect` and `llvm.assume`", Dropped;
    SPV_KHR_float_controls: "Execution modes for rounding and subnormals", Since("1.4");
    SPV_KHR_float_controls2: "Finer fast-math flags, if it is asked for by name, and their defaults", Instead("the flags that the core has");
    SPV_KHR_fma: "`OpFmaKHR`", Instead("`fma` of OpenCL.std");
    SPV_KHR_integer_dot_product: "Integer dot products", Instead("core instructions from SPIR-V 1.6, and multiplications below");
    SPV_KHR_linkonce_odr: "`linkonce_odr` linkage", Instead("an exported definition");
    SPV_KHR_no_integer_wrap_decoration: "`nsw` and `nuw`", Dropped;
    SPV_KHR_non_semantic_info: "Non-semantic debug information and auxiliary data", Since("1.6");
    SPV_KHR_poison_freeze: "By name, `poison` and `freeze` as instructions", Instead("`OpUndef`, and operations that are defined for all operands");
    SPV_KHR_relaxed_extended_instruction: "Forward references in non-semantic debug information", Unused;
    SPV_KHR_shader_clock: "Reading a clock", Refused;
    SPV_KHR_subgroup_rotate: "Rotating values across a subgroup", Instead("a shuffle, from SPIR-V 1.3");
    SPV_KHR_uniform_group_instructions: "Products, bitwise and logical reductions over a group", Instead("other group instructions; an error for products and bitwise operations over a work-group");
    SPV_KHR_untyped_pointers: "Pointers without a pointee type", Instead("inferred pointee types");
    SPV_EXT_arithmetic_fence: "`llvm.arithmetic.fence`", Dropped;
    SPV_EXT_float8: "Conversions to and from 8-bit floats", Refused;
    SPV_EXT_image_raw10_raw12: "Two more image channel types", Unused;
    SPV_EXT_long_vector: "Vectors of any length", Instead("an array of lanes");
    SPV_EXT_ocp_microscaling_types: "Conversions to and from 4-bit floats", Refused;
    SPV_EXT_optnone: "The `optnone` attribute", Dropped;
    SPV_EXT_relaxed_printf_string_address_space: "A `printf` format outside constant memory", Instead("a copy of a literal in constant memory; any other format is refused");
    SPV_EXT_shader_atomic_float16_add: "Atomic addition of `half`", Instead("a compare-exchange loop");
    SPV_EXT_shader_atomic_float_add: "Atomic addition of `float` and `double`", Instead("a compare-exchange loop");
    SPV_EXT_shader_atomic_float_min_max: "Atomic minimum and maximum of floats", Instead("a compare-exchange loop");
    SPV_AMD_weak_linkage: "`weak` linkage", Instead("an exported definition");
    SPV_NV_shader_atomic_fp16_vector: "Atomics on vectors of `half`", Instead("a compare-exchange loop");
    SPV_INTEL_16bit_atomics: "By name, atomics on 16-bit integers and `bfloat`", Instead("atomics on the surrounding word");
    SPV_INTEL_2d_block_io: "Loads and stores of two-dimensional blocks", Refused;
    SPV_INTEL_arithmetic_fence: "The draft of SPV_EXT_arithmetic_fence", Dropped;
    SPV_INTEL_bfloat16_arithmetic: "By name, arithmetic on `bfloat`", Instead("arithmetic in `float`");
    SPV_INTEL_bfloat16_conversion: "Builtins that convert to and from bfloat16", Instead("integer arithmetic");
    SPV_INTEL_bindless_images: "Images and samplers made from handles", Refused;
    SPV_INTEL_cache_controls: "Cache policies of loads and stores", Dropped;
    SPV_INTEL_complex_float_mul_div: "Complex multiplication and division", Unused;
    SPV_INTEL_debug_module: "Fortran modules in OpenCL.DebugInfo.100", Unused;
    SPV_INTEL_device_barrier: "Whether a barrier across the device is valid, and by name such barriers", Instead("a barrier that declares no capability; the query is an error");
    SPV_INTEL_device_side_avc_motion_estimation: "Video motion estimation", Refused;
    SPV_INTEL_fast_composite: "A former execution mode of vector compute", Unused;
    SPV_INTEL_float4: "By name, the draft of the 4-bit float type", Instead("the type of SPV_EXT_ocp_microscaling_types");
    SPV_INTEL_float_controls2: "Rounding towards an infinity, and the ALT floating-point mode", Refused;
    SPV_INTEL_fp_conversions: "Clamped and stochastic conversions", Instead("a plain conversion where it clamps to a float of 4 or 8 bits; otherwise an error");
    SPV_INTEL_fp_fast_math_mode: "The `contract` and `reassoc` flags", Dropped;
    SPV_INTEL_fp_max_error: "`!fpmath` and `fpbuiltin-max-error`", Instead("OpenCL's own accuracy; an error if `fpbuiltin-max-error` asks for more");
    SPV_INTEL_function_pointers: "Addresses of functions, and indirect calls", Refused;
    SPV_INTEL_function_variants: "Functions chosen by device", Unused;
    SPV_INTEL_global_variable_decorations: "The draft of the two extensions for global variables, for SYCL's `device_global`", Instead("their decorations; an error without those");
    SPV_INTEL_global_variable_host_access: "Global variables that the host reads or writes by name", Refused;
    SPV_INTEL_hw_thread_queries: "Ids of hardware threads and sub-devices", Refused;
    SPV_INTEL_inline_assembly: "Inline assembly", Refused;
    SPV_INTEL_int4: "4-bit integers", Instead("wider integers");
    SPV_INTEL_joint_matrix: "More layouts, operands and instructions for cooperative matrices, and by name DPC++'s dialect", Refused;
    SPV_INTEL_kernel_attributes: "Limits and interfaces of FPGA kernels", Dropped;
    SPV_INTEL_long_composites: "Constants of more than 65,535 words, which are split instead", Unused;
    SPV_INTEL_long_constant_composite: "The draft of SPV_INTEL_long_composites", Unused;
    SPV_INTEL_masked_gather_scatter: "Vectors of pointers, gathers and scatters", Instead("one access for each lane");
    SPV_INTEL_maximum_registers: "`!RegisterAllocMode`", Instead("a UserSemantic decoration");
    SPV_INTEL_media_block_io: "Block reads and writes of images", Refused;
    SPV_INTEL_memory_access_aliasing: "`!alias.scope` and `!noalias`", Dropped;
    SPV_INTEL_optimization_hints: "The draft of SPV_KHR_expect_assume", Unused;
    SPV_INTEL_optnone: "The `optnone` attribute", Dropped;
    SPV_INTEL_predicated_io: "Predicated loads and stores", Refused;
    SPV_INTEL_rounded_divide_sqrt: "Division and square root with a rounding mode", Refused;
    SPV_INTEL_shader_atomic_bfloat16: "By name, atomic addition, minimum and maximum of `bfloat`", Instead("a compare-exchange loop");
    SPV_INTEL_sigmoid: "The sigmoid function", Instead("`1 / (1 + exp(-x))`");
    SPV_INTEL_split_barrier: "Barriers with separate arrival and wait", Instead("a fence and a whole barrier");
    SPV_INTEL_subgroup_buffer_prefetch: "Prefetching a block for a subgroup", Dropped;
    SPV_INTEL_subgroup_matrix_multiply_accumulate: "Matrix products across a subgroup", Refused;
    SPV_INTEL_subgroup_matrix_multiply_accumulate_float4: "The same on 4-bit floats", Refused;
    SPV_INTEL_subgroup_matrix_multiply_accumulate_float8: "The same on 8-bit floats", Refused;
    SPV_INTEL_subgroup_requirements: "By name, the primary subgroup size", Instead("a `SubgroupSize` of 2^32 - 1");
    SPV_INTEL_subgroup_scaled_matrix_multiply_accumulate: "Scaled matrix products across a subgroup", Refused;
    SPV_INTEL_subgroups: "Subgroup shuffles, block reads and block writes", Instead("core shuffles, loads and stores; an error for images");
    SPV_INTEL_tensor_float32_conversion: "Rounding to TensorFloat-32", Instead("integer arithmetic");
    SPV_INTEL_tensor_float32_rounding: "The draft of SPV_INTEL_tensor_float32_conversion", Instead("integer arithmetic");
    SPV_INTEL_ternary_bitwise_function: "Any bitwise function of three operands", Refused;
    SPV_INTEL_token_type: "LLVM's `token` type in imported intrinsics", Refused;
    SPV_INTEL_unstructured_loop_controls: "Controls on a loop of any shape", Dropped;
    SPV_INTEL_variable_length_array: "`alloca` with a run-time count", Refused;
    SPV_INTEL_vector_compute: "The `VC` attributes of explicit SIMD code", Refused;
    SPV_INTEL_arbitrary_precision_fixed_point: "Fixed-point functions", Refused;
    SPV_INTEL_arbitrary_precision_floating_point: "Floats of any format", Refused;
    SPV_INTEL_arbitrary_precision_integers: "Integers of any width", Instead("integers of standard widths");
    SPV_INTEL_blocking_pipes: "Pipe accesses that wait", Refused;
    SPV_INTEL_fpga_argument_interfaces: "Hardware interfaces of kernel arguments", Dropped;
    SPV_INTEL_fpga_buffer_location: "The memory that a buffer lies in", Dropped;
    SPV_INTEL_fpga_cluster_attributes: "`!stall_enable` and `!stall_free`", Dropped;
    SPV_INTEL_fpga_dsp_control: "`!prefer_dsp`", Dropped;
    SPV_INTEL_fpga_invocation_pipelining_attributes: "Pipelining of a function's invocations", Dropped;
    SPV_INTEL_fpga_latency_control: "Latencies between accesses", Dropped;
    SPV_INTEL_fpga_loop_controls: "Pipelining, fusion and dependencies of loops", Dropped;
    SPV_INTEL_fpga_memory_accesses: "Kinds of load-store unit, from annotations", Instead("a UserSemantic decoration");
    SPV_INTEL_fpga_memory_attributes: "Banks and ports of a variable, from annotations",
        Instead("a UserSemantic decoration");
    SPV_INTEL_fpga_reg: "A pipeline register", Dropped;
    SPV_INTEL_global_variable_fpga_decorations: "Initialisation and placement of global variables", Dropped;
    SPV_INTEL_io_pipes: "Pipes that are hardware interfaces", Refused;
    SPV_INTEL_loop_fuse: "By name, `!loop_fuse`", Dropped;
    SPV_INTEL_runtime_aligned: "`!kernel_arg_runtime_aligned`", Dropped;
    SPV_INTEL_task_sequence: "Asynchronous tasks", Refused;
    SPV_INTEL_usm_storage_classes: "Address spaces 5 and 6, for device and host memory", Instead("global memory");
    SPV_EXT_split_barrier: "", Renames(Extension::SPV_INTEL_split_barrier);
    SPV_ALTERA_arbitrary_precision_fixed_point: "", Renames(Extension::SPV_INTEL_arbitrary_precision_fixed_point);
    SPV_ALTERA_arbitrary_precision_floating_point: "", Renames(Extension::SPV_INTEL_arbitrary_precision_floating_point);
    SPV_ALTERA_arbitrary_precision_integers: "", Renames(Extension::SPV_INTEL_arbitrary_precision_integers);
    SPV_ALTERA_blocking_pipes: "", Renames(Extension::SPV_INTEL_blocking_pipes);
    SPV_ALTERA_fpga_argument_interfaces: "", Renames(Extension::SPV_INTEL_fpga_argument_interfaces);
    SPV_ALTERA_fpga_buffer_location: "", Renames(Extension::SPV_INTEL_fpga_buffer_location);
    SPV_ALTERA_fpga_cluster_attributes: "", Renames(Extension::SPV_INTEL_fpga_cluster_attributes);
    SPV_ALTERA_fpga_dsp_control: "", Renames(Extension::SPV_INTEL_fpga_dsp_control);
    SPV_ALTERA_fpga_invocation_pipelining_attributes: "",
        Renames(Extension::SPV_INTEL_fpga_invocation_pipelining_attributes);
    SPV_ALTERA_fpga_latency_control: "", Renames(Extension::SPV_INTEL_fpga_latency_control);
    SPV_ALTERA_fpga_loop_controls: "", Renames(Extension::SPV_INTEL_fpga_loop_controls);
    SPV_ALTERA_fpga_memory_accesses: "", Renames(Extension::SPV_INTEL_fpga_memory_accesses);
    SPV_ALTERA_fpga_memory_attributes: "", Renames(Extension::SPV_INTEL_fpga_memory_attributes);
    SPV_ALTERA_fpga_reg: "", Renames(Extension::SPV_INTEL_fpga_reg);
    SPV_ALTERA_global_variable_fpga_decorations: "", Renames(Extension::SPV_INTEL_global_variable_fpga_decorations);
    SPV_ALTERA_io_pipes: "", Renames(Extension::SPV_INTEL_io_pipes);
    SPV_ALTERA_loop_fuse: "", Renames(Extension::SPV_INTEL_loop_fuse);
    SPV_ALTERA_runtime_aligned: "", Renames(Extension::SPV_INTEL_runtime_aligned);
    SPV_ALTERA_task_sequence: "", Renames(Extension::SPV_INTEL_task_sequence);
    SPV_ALTERA_usm_storage_classes: "", Renames(Extension::SPV_INTEL_usm_storage_classes);
}
