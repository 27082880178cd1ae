//! What a Vulkan device accepts: a version, and optional features. `docs/vulkan.md` has a table that is generated from
//! the one here.

use crate::spirv::{Capability, ExecutionMode};
use crate::{Error, ErrorKind, Result};

/// The name of each version, with the bytes of push constants that all its devices have.
pub const VERSIONS: [(&str, u32); 3] = [("vulkan1.2", 128), ("vulkan1.3", 128), ("vulkan1.4", 256)];

pub struct FeatureInfo {
    /// Vulkan's name for it.
    pub name: &'static str,
    /// Whether lavapipe, NVIDIA's driver and RADV all have it, and a host need only enable it.
    pub is_default: bool,
    /// What a module declares that uses it.
    pub capability: Option<Capability>,
    pub extension: Option<&'static str>,
}

macro_rules! features {
    ($($feature:ident = $name:literal, $default:literal $(, has $capability:ident)? $(, with $extension:literal)?;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Feature {
            $($feature,)*
        }

        impl Feature {
            pub const ALL: &[Self] = &[$(Self::$feature,)*];

            pub fn info(self) -> FeatureInfo {
                match self {
                    $(Self::$feature => FeatureInfo {
                        name: $name,
                        is_default: $default,
                        capability: None$(.or(Some(Capability::$capability)))?,
                        extension: None$(.or(Some($extension)))?,
                    },)*
                }
            }
        }
    };
}

features! {
    Addresses = "bufferDeviceAddress", true, has PhysicalStorageBufferAddresses;
    Int64 = "shaderInt64", true, has Int64;
    Float16 = "shaderFloat16", true, has Float16;
    Float64 = "shaderFloat64", true, has Float64;
    Bytes = "storageBuffer8BitAccess", true, has StorageBuffer8BitAccess;
    Shorts = "storageBuffer16BitAccess", true, has StorageBuffer16BitAccess;
    MemoryModel = "vulkanMemoryModel", true, has VulkanMemoryModel;
    GlobalInt64Atomics = "shaderBufferInt64Atomics", true, has Int64Atomics;
    LocalInt64Atomics = "shaderSharedInt64Atomics", true, has Int64Atomics;
    LocalLayout = "workgroupMemoryExplicitLayout", true, has WorkgroupMemoryExplicitLayoutKHR,
        with "SPV_KHR_workgroup_memory_explicit_layout";
    AtomicAdd32 = "shaderBufferFloat32AtomicAdd", true, has AtomicFloat32AddEXT, with "SPV_EXT_shader_atomic_float_add";
    AtomicAdd64 = "shaderBufferFloat64AtomicAdd", false, has AtomicFloat64AddEXT, with "SPV_EXT_shader_atomic_float_add";
    Specials16 = "shaderSignedZeroInfNanPreserveFloat16", true, has SignedZeroInfNanPreserve;
    Specials32 = "shaderSignedZeroInfNanPreserveFloat32", true, has SignedZeroInfNanPreserve;
    Specials64 = "shaderSignedZeroInfNanPreserveFloat64", true, has SignedZeroInfNanPreserve;
    Nearest16 = "shaderRoundingModeRTEFloat16", true, has RoundingModeRTE;
    Nearest32 = "shaderRoundingModeRTEFloat32", true, has RoundingModeRTE;
    Nearest64 = "shaderRoundingModeRTEFloat64", true, has RoundingModeRTE;
    Subnormals16 = "shaderDenormPreserveFloat16", false, has DenormPreserve;
    Subnormals32 = "shaderDenormPreserveFloat32", false, has DenormPreserve;
    Subnormals64 = "shaderDenormPreserveFloat64", false, has DenormPreserve;
    Fma16 = "shaderFmaFloat16", false, has FMAKHR, with "SPV_KHR_fma";
    Fma32 = "shaderFmaFloat32", false, has FMAKHR, with "SPV_KHR_fma";
    Fma64 = "shaderFmaFloat64", false, has FMAKHR, with "SPV_KHR_fma";
    ImageReads = "shaderStorageImageReadWithoutFormat", true, has StorageImageReadWithoutFormat;
    ImageWrites = "shaderStorageImageWriteWithoutFormat", true, has StorageImageWriteWithoutFormat;
    SubGroups = "VK_SUBGROUP_FEATURE_BASIC_BIT", true, has GroupNonUniform;
    Vote = "VK_SUBGROUP_FEATURE_VOTE_BIT", true, has GroupNonUniformVote;
    Arithmetic = "VK_SUBGROUP_FEATURE_ARITHMETIC_BIT", true, has GroupNonUniformArithmetic;
    Ballot = "VK_SUBGROUP_FEATURE_BALLOT_BIT", true, has GroupNonUniformBallot;
    Shuffle = "VK_SUBGROUP_FEATURE_SHUFFLE_BIT", true, has GroupNonUniformShuffle;
    Clusters = "VK_SUBGROUP_FEATURE_CLUSTERED_BIT", true, has GroupNonUniformClustered;
    SubGroupTypes = "shaderSubgroupExtendedTypes", true;
    SizeControl = "subgroupSizeControl", false;
    Reconvergence = "shaderMaximalReconvergence", true, with "SPV_KHR_maximal_reconvergence";
    SubGroupClock = "shaderSubgroupClock", true, has ShaderClockKHR, with "SPV_KHR_shader_clock";
    DeviceClock = "shaderDeviceClock", true, has ShaderClockKHR, with "SPV_KHR_shader_clock";
}

/// Vulkan's features for compute shaders that no module of ours needs.
const UNUSED: &str = "shaderInt8 shaderInt16 storagePushConstant8 storagePushConstant16 scalarBlockLayout maintenance4
    uniformBufferStandardLayout uniformAndStorageBuffer8BitAccess uniformAndStorageBuffer16BitAccess variablePointers
    variablePointersStorageBuffer vulkanMemoryModelDeviceScope workgroupMemoryExplicitLayout8BitAccess
    workgroupMemoryExplicitLayout16BitAccess workgroupMemoryExplicitLayoutScalarBlockLayout shaderUntypedPointers
    shaderFloatControls2 shaderIntegerDotProduct shaderSubgroupRotate shaderSubgroupUniformControlFlow
    shaderBufferFloat32Atomics shaderBufferFloat64Atomics shaderSharedFloat32Atomics shaderSharedFloat64Atomics
    shaderSharedFloat32AtomicAdd shaderSharedFloat64AtomicAdd shaderBufferFloat32AtomicMinMax
    shaderBufferFloat64AtomicMinMax VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT VK_SUBGROUP_FEATURE_QUAD_BIT";

/// The execution modes for floats, each with its features for 16, 32 and 64 bits.
pub const FLOAT_MODES: [(ExecutionMode, [Feature; 3]); 3] = [
    (ExecutionMode::SignedZeroInfNanPreserve, [Feature::Specials16, Feature::Specials32, Feature::Specials64]),
    (ExecutionMode::RoundingModeRTE, [Feature::Nearest16, Feature::Nearest32, Feature::Nearest64]),
    (ExecutionMode::DenormPreserve, [Feature::Subnormals16, Feature::Subnormals32, Feature::Subnormals64]),
];
pub const FMA: [Feature; 3] = [Feature::Fma16, Feature::Fma32, Feature::Fma64];

impl Feature {
    /// Picks the one of three features, for 16, 32 and 64 bits, that belongs to a width.
    pub fn for_width(features: [Self; 3], bits: u32) -> Self {
        features[(bits / 32).min(2) as usize]
    }
}

/// Tells whether an item of a list of features is spelt as Vulkan spells them, and not as OpenCL does.
pub fn is_vulkans(item: &str) -> bool {
    let name = item.trim_start_matches(['+', '-']);
    name.starts_with("VK_") || !name.contains('_') && name.contains(|letter: char| letter.is_ascii_uppercase())
}

/// Gives the feature of an item such as `-shaderFloat64`, with whether it is added. It gives `None` for a feature that
/// does not bear on a module.
pub fn parse_feature(item: &str) -> Result<Option<(Feature, bool)>> {
    let name = item.strip_prefix(['+', '-']).unwrap_or(item);
    if let Some(&feature) = Feature::ALL.iter().find(|feature| feature.info().name == name) {
        return Ok(Some((feature, !item.starts_with('-'))));
    }
    let known = Feature::ALL.iter().map(|feature| feature.info().name).chain(UNUSED.split_whitespace());
    match known.map(|it| (strsim::levenshtein(it, name), it)).min().expect("there are features") {
        (0, _) => Ok(None),
        (_, nearest) => Err(Error::new(ErrorKind::InvalidOption, format!("unknown feature `{name}`"))
            .with_help(format!("the nearest name is `{nearest}`"))),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Vulkan {
    pub name: &'static str,
    pub push_bytes: u32,
    /// A bit for each [`Feature`].
    features: u64,
}

impl Vulkan {
    /// Gives a version with the default features.
    pub fn named(name: &str) -> Option<Self> {
        let &(name, push_bytes) = VERSIONS.iter().find(|row| row.0 == name)?;
        let defaults = Feature::ALL.iter().filter(|feature| feature.info().is_default);
        Some(Self { name, push_bytes, features: defaults.map(|&feature| 1 << feature as u32).sum() })
    }

    pub fn has(self, feature: Feature) -> bool {
        self.features >> feature as u32 & 1 != 0
    }

    pub fn set(&mut self, feature: Feature, on: bool) {
        self.features = self.features & !(1 << feature as u32) | u64::from(on) << feature as u32;
    }

    /// The error for code that needs a feature which this device lacks.
    pub fn lacks(self, feature: Feature) -> Error {
        let FeatureInfo { name, is_default, .. } = feature.info();
        let lack = if is_default { "is removed from" } else { "is not part of" };
        Error::new(ErrorKind::NotEnabled, format!("the code needs the feature {name}, which {lack} {}", self.name))
            .with_help(format!("pass --features +{name} if the device has it, or choose other kernels with --kernel"))
    }
}

#[test]
fn the_page_of_vulkan_is_current() {
    let names = |wanted| {
        let features = Feature::ALL.iter().map(|feature| feature.info()).filter(|it| it.is_default == wanted);
        features.map(|it| format!("`{}`", it.name)).collect::<Vec<_>>().join(", ")
    };
    let table =
        format!("\n| By default | Features |\n|---|---|\n| On | {} |\n| Off | {} |\n", names(true), names(false));
    crate::generated::check_page("vulkan.md", "common/src/consumer/vulkan.rs", &table);
}
