//! The optional features of OpenCL devices. `docs/environments.md` has a table that is generated from this one.

use super::Extension;
use crate::spirv::{Capability, Version};

/// What a feature is called, and what it adds to the modules that a device accepts.
pub struct FeatureInfo {
    /// OpenCL's names for it, the usual one first.
    pub names: &'static [&'static str],
    pub capabilities: &'static [Capability],
    pub extensions: &'static [Extension],
    /// The features that a device with this one has too.
    pub implies: &'static [Feature],
}

macro_rules! features {
    ($($feature:ident = $($name:literal)|+ $(, has $($capability:ident)+)? $(, with $($extension:ident)+)? $(, implies $($implied:ident)+)?;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Feature {
            $($feature,)*
        }

        impl Feature {
            pub const ALL: &[Self] = &[$(Self::$feature,)*];

            pub fn info(self) -> FeatureInfo {
                match self {
                    $(Self::$feature => FeatureInfo {
                        names: &[$($name),+],
                        capabilities: &[$($(Capability::$capability),+)?],
                        extensions: &[$($(Extension::$extension),+)?],
                        implies: &[$($(Self::$implied),+)?],
                    },)*
                }
            }
        }
    };
}

features! {
    Int64 = "__opencl_c_int64" | "cles_khr_int64", has Int64;
    Fp16 = "cl_khr_fp16" | "__opencl_c_fp16", has Float16;
    Fp64 = "cl_khr_fp64" | "__opencl_c_fp64", has Float64;
    GenericSpace = "__opencl_c_generic_address_space", has GenericPointer;
    GlobalVariables = "__opencl_c_program_scope_global_variables";
    AcquireRelease = "__opencl_c_atomic_order_acq_rel";
    SequentialOrder = "__opencl_c_atomic_order_seq_cst", implies AcquireRelease;
    DeviceScope = "__opencl_c_atomic_scope_device";
    AllDevicesScope = "__opencl_c_atomic_scope_all_devices", implies DeviceScope;
    Int64Atomics = "cl_khr_int64_base_atomics" | "cl_khr_int64_extended_atomics", has Int64Atomics;
    FloatAtomics = "cl_ext_float_atomics", with SPV_EXT_shader_atomic_float_add SPV_EXT_shader_atomic_float_min_max
        SPV_EXT_shader_atomic_float16_add;
    Images = "__opencl_c_images", has ImageBasic LiteralSampler Sampled1D Image1D SampledBuffer ImageBuffer;
    ReadWriteImages = "__opencl_c_read_write_images", has ImageReadWrite, implies Images;
    Image3dWrites = "cl_khr_3d_image_writes" | "__opencl_c_3d_image_writes", implies Images;
    DepthImages = "cl_khr_depth_images", implies Images;
    MultisampledImages = "cl_khr_gl_msaa_sharing", implies DepthImages;
    Mipmaps = "cl_khr_mipmap_image", implies Images;
    MipmapWrites = "cl_khr_mipmap_image_writes", has ImageMipmap, implies Mipmaps;
    Pipes = "__opencl_c_pipes", has Pipes, implies GenericSpace;
    DeviceEnqueue = "__opencl_c_device_enqueue", has DeviceEnqueue, implies GenericSpace GlobalVariables;
    WorkGroupFunctions = "__opencl_c_work_group_collective_functions", has Groups;
    WorkGroupArithmetic = "cl_khr_work_group_uniform_arithmetic", with SPV_KHR_uniform_group_instructions,
        implies WorkGroupFunctions;
    Subgroups = "__opencl_c_subgroups" | "cl_khr_subgroups", has Groups SubgroupDispatch;
    SubgroupTypes = "cl_khr_subgroup_extended_types", implies Subgroups;
    SubgroupVote = "cl_khr_subgroup_non_uniform_vote", has GroupNonUniform GroupNonUniformVote, implies Subgroups;
    SubgroupBallot = "cl_khr_subgroup_ballot", has GroupNonUniform GroupNonUniformBallot, implies Subgroups;
    SubgroupArithmetic = "cl_khr_subgroup_non_uniform_arithmetic", has GroupNonUniform GroupNonUniformArithmetic,
        implies Subgroups;
    SubgroupShuffle = "cl_khr_subgroup_shuffle", has GroupNonUniform GroupNonUniformShuffle, implies Subgroups;
    SubgroupShuffleRelative = "cl_khr_subgroup_shuffle_relative", has GroupNonUniform GroupNonUniformShuffleRelative,
        implies Subgroups;
    SubgroupClusters = "cl_khr_subgroup_clustered_reduce", has GroupNonUniform GroupNonUniformClustered,
        implies Subgroups;
    SubgroupRotate = "cl_khr_subgroup_rotate", has GroupNonUniform, with SPV_KHR_subgroup_rotate, implies Subgroups;
    NamedBarriers = "cl_khr_subgroup_named_barrier", has NamedBarrier, implies Subgroups;
    BitOperations = "cl_khr_extended_bit_ops", with SPV_KHR_bit_instructions;
    DotProducts = "cl_khr_integer_dot_product"  | "__opencl_c_integer_dot_product_input_4x8bit_packed",
        with SPV_KHR_integer_dot_product;
    DotProductsOfVectors = "__opencl_c_integer_dot_product_input_4x8bit", has DotProductInput4x8Bit, implies DotProducts;
    ExpectAssume = "cl_khr_expect_assume", with SPV_KHR_expect_assume;
    Clock = "cl_khr_kernel_clock", with SPV_KHR_shader_clock;
    LinkOnce = "cl_khr_spirv_linkonce_odr", with SPV_KHR_linkonce_odr;
    NoWrap = "cl_khr_spirv_no_integer_wrap_decoration", with SPV_KHR_no_integer_wrap_decoration;
    DebugInfo = "cl_khr_spirv_extended_debug_info";
    IntelSubgroups = "cl_intel_spirv_subgroups" | "cl_intel_subgroups", with SPV_INTEL_subgroups, implies Subgroups;
    IntelSubgroupSize = "cl_intel_required_subgroup_size", has SubgroupDispatch, implies Subgroups;
    IntelSplitBarrier = "cl_intel_split_work_group_barrier", with SPV_INTEL_split_barrier;
    IntelBfloat16 = "cl_intel_bfloat16_conversions", with SPV_INTEL_bfloat16_conversion;
}

impl Feature {
    pub fn name(self) -> &'static str {
        self.info().names[0]
    }

    /// The version of SPIR-V that a device must read to have the feature.
    pub fn spirv_version(self) -> Version {
        let has = |capability| self.info().capabilities.contains(&capability);
        match self {
            _ if has(Capability::GroupNonUniform) => Version::V1_3,
            Self::NamedBarriers | Self::IntelSubgroupSize => Version::V1_1,
            _ => Version::V1_0,
        }
    }
}

#[test]
fn the_page_of_environments_is_current() {
    use super::{Environment, OpenCl};
    let list = |items: Vec<String>| items.join(", ");
    let mut table = "\n| Feature | Part of | Adds to SPIR-V | Builds on |\n|---|---|---|---|\n".to_owned();
    for &feature in Feature::ALL {
        let FeatureInfo { names, capabilities, extensions, implies } = feature.info();
        let versions = OpenCl::ALL.into_iter().filter(|&opencl| Environment::new(opencl).has(feature));
        let added = capabilities.iter().map(|it| format!("{it:?}")).chain(extensions.iter().map(|it| it.name().into()));
        table += &format!(
            "| {} | {} | {} | {} |\n",
            list(names.iter().map(|name| format!("`{name}`")).collect()),
            list(versions.map(|opencl| opencl.name().replace("opencl", "")).collect()),
            list(added.collect()),
            list(implies.iter().map(|it| format!("`{}`", it.name())).collect()),
        );
    }
    crate::generated::check_page("environments.md", "common/src/consumer/feature.rs", &table);
}
