//! The extensions that options may name.

macro_rules! extensions {
    ($($name:ident,)*) => {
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
        }
    };
}

impl Extension {
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|extension| extension.name() == name)
    }
}

extensions! {
    SPV_KHR_abort,
    SPV_KHR_bfloat16,
    SPV_KHR_bit_instructions,
    SPV_KHR_cooperative_matrix,
    SPV_KHR_expect_assume,
    SPV_KHR_float_controls,
    SPV_KHR_float_controls2,
    SPV_KHR_fma,
    SPV_KHR_integer_dot_product,
    SPV_KHR_linkonce_odr,
    SPV_KHR_no_integer_wrap_decoration,
    SPV_KHR_non_semantic_info,
    SPV_KHR_poison_freeze,
    SPV_KHR_relaxed_extended_instruction,
    SPV_KHR_shader_clock,
    SPV_KHR_subgroup_rotate,
    SPV_KHR_uniform_group_instructions,
    SPV_KHR_untyped_pointers,
    SPV_EXT_arithmetic_fence,
    SPV_EXT_float8,
    SPV_EXT_image_raw10_raw12,
    SPV_EXT_long_vector,
    SPV_EXT_ocp_microscaling_types,
    SPV_EXT_optnone,
    SPV_EXT_relaxed_printf_string_address_space,
    SPV_EXT_shader_atomic_float16_add,
    SPV_EXT_shader_atomic_float_add,
    SPV_EXT_shader_atomic_float_min_max,
    SPV_EXT_split_barrier,
    SPV_AMD_weak_linkage,
    SPV_NV_shader_atomic_fp16_vector,
    SPV_INTEL_16bit_atomics,
    SPV_INTEL_2d_block_io,
    SPV_INTEL_bfloat16_arithmetic,
    SPV_INTEL_bfloat16_conversion,
    SPV_INTEL_bindless_images,
    SPV_INTEL_cache_controls,
    SPV_INTEL_debug_module,
    SPV_INTEL_device_side_avc_motion_estimation,
    SPV_INTEL_float_controls2,
    SPV_INTEL_fp_fast_math_mode,
    SPV_INTEL_fp_max_error,
    SPV_INTEL_function_pointers,
    SPV_INTEL_function_variants,
    SPV_INTEL_global_variable_host_access,
    SPV_INTEL_inline_assembly,
    SPV_INTEL_int4,
    SPV_INTEL_kernel_attributes,
    SPV_INTEL_long_composites,
    SPV_INTEL_masked_gather_scatter,
    SPV_INTEL_maximum_registers,
    SPV_INTEL_media_block_io,
    SPV_INTEL_memory_access_aliasing,
    SPV_INTEL_optnone,
    SPV_INTEL_predicated_io,
    SPV_INTEL_rounded_divide_sqrt,
    SPV_INTEL_split_barrier,
    SPV_INTEL_subgroup_buffer_prefetch,
    SPV_INTEL_subgroup_matrix_multiply_accumulate,
    SPV_INTEL_subgroup_requirements,
    SPV_INTEL_subgroups,
    SPV_INTEL_tensor_float32_conversion,
    SPV_INTEL_ternary_bitwise_function,
    SPV_INTEL_unstructured_loop_controls,
    SPV_INTEL_variable_length_array,
    SPV_INTEL_vector_compute,
    SPV_INTEL_arbitrary_precision_fixed_point,
    SPV_INTEL_arbitrary_precision_floating_point,
    SPV_INTEL_arbitrary_precision_integers,
    SPV_INTEL_blocking_pipes,
    SPV_INTEL_fpga_argument_interfaces,
    SPV_INTEL_fpga_buffer_location,
    SPV_INTEL_fpga_cluster_attributes,
    SPV_INTEL_fpga_dsp_control,
    SPV_INTEL_fpga_invocation_pipelining_attributes,
    SPV_INTEL_fpga_latency_control,
    SPV_INTEL_fpga_loop_controls,
    SPV_INTEL_fpga_memory_accesses,
    SPV_INTEL_fpga_memory_attributes,
    SPV_INTEL_fpga_reg,
    SPV_INTEL_global_variable_fpga_decorations,
    SPV_INTEL_io_pipes,
    SPV_INTEL_loop_fuse,
    SPV_INTEL_runtime_aligned,
    SPV_INTEL_task_sequence,
    SPV_INTEL_usm_storage_classes,
    SPV_ALTERA_arbitrary_precision_fixed_point,
    SPV_ALTERA_arbitrary_precision_floating_point,
    SPV_ALTERA_arbitrary_precision_integers,
    SPV_ALTERA_blocking_pipes,
    SPV_ALTERA_fpga_argument_interfaces,
    SPV_ALTERA_fpga_buffer_location,
    SPV_ALTERA_fpga_cluster_attributes,
    SPV_ALTERA_fpga_dsp_control,
    SPV_ALTERA_fpga_invocation_pipelining_attributes,
    SPV_ALTERA_fpga_latency_control,
    SPV_ALTERA_fpga_loop_controls,
    SPV_ALTERA_fpga_memory_accesses,
    SPV_ALTERA_fpga_memory_attributes,
    SPV_ALTERA_fpga_reg,
    SPV_ALTERA_global_variable_fpga_decorations,
    SPV_ALTERA_io_pipes,
    SPV_ALTERA_loop_fuse,
    SPV_ALTERA_runtime_aligned,
    SPV_ALTERA_task_sequence,
    SPV_ALTERA_usm_storage_classes,
}
