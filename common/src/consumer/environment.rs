//! What the OpenCL SPIR-V Environment specification lets a module use: a version of OpenCL, and optional features.

use std::str::FromStr;

use super::{Feature, Target};
use crate::spirv::{Capability, Scope, Version};
use crate::{Error, ErrorKind, Result};

/// A version of OpenCL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum OpenCl {
    V1_2,
    V2_0,
    V2_1,
    V2_2,
    V3_0,
    V3_1,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Environment {
    pub opencl: OpenCl,
    /// A bit for each [`Feature`].
    features: u64,
}

const _: () = assert!(Feature::ALL.len() <= u64::BITS as usize);

/// What every device accepts.
const BASIC_CAPABILITIES: &[Capability] = &[
    Capability::Addresses,
    Capability::Float16Buffer,
    Capability::Int8,
    Capability::Int16,
    Capability::Kernel,
    Capability::Linkage,
    Capability::Vector16,
];

impl OpenCl {
    pub const ALL: [Self; 6] = [Self::V1_2, Self::V2_0, Self::V2_1, Self::V2_2, Self::V3_0, Self::V3_1];

    pub fn name(self) -> &'static str {
        ["opencl1.2", "opencl2.0", "opencl2.1", "opencl2.2", "opencl3.0", "opencl3.1"][self as usize]
    }

    /// The highest version of SPIR-V that every device reads, if it reads any.
    pub fn spirv_version(self) -> Version {
        match self {
            Self::V2_2 => Version::V1_2,
            Self::V3_1 => Version::V1_4,
            _ => Version::V1_0,
        }
    }

    /// Whether the feature is part of this version's core. Images and `double` are, though a device may lack them.
    fn includes(self, feature: Feature) -> bool {
        use Feature::*;
        let since = match feature {
            Int64 => return true,
            Fp64 | Images => Self::V1_2,
            GenericSpace | GlobalVariables | AcquireRelease | SequentialOrder | DeviceScope | AllDevicesScope
            | ReadWriteImages | Image3dWrites | DepthImages | Pipes | DeviceEnqueue | WorkGroupFunctions => Self::V2_0,
            Subgroups
            | SubgroupTypes
            | SubgroupShuffle
            | SubgroupShuffleRelative
            | SubgroupRotate
            | BitOperations
            | DotProducts
                if self == Self::V3_1 =>
            {
                return true;
            }
            Subgroups => Self::V2_1,
            _ => return false,
        };
        (since..Self::V3_0).contains(&self)
    }
}

impl FromStr for OpenCl {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|known| known.name() == name).ok_or_else(|| {
            let names: Vec<_> =
                Self::ALL.map(Self::name).into_iter().chain(super::vulkan::VERSIONS.map(|row| row.0)).collect();
            Error::new(ErrorKind::InvalidOption, format!("unknown environment `{name}`"))
                .with_help(format!("give one of {}", names.join(", ")))
        })
    }
}

impl Environment {
    pub fn new(opencl: OpenCl) -> Self {
        let included = Feature::ALL.iter().filter(|&&feature| opencl.includes(feature));
        Self { opencl, features: included.map(|&feature| 1 << feature as u32).sum() }
    }

    pub fn has(self, feature: Feature) -> bool {
        self.features >> feature as u32 & 1 != 0
    }

    pub fn features(self) -> impl Iterator<Item = Feature> {
        Feature::ALL.iter().copied().filter(move |&feature| self.has(feature))
    }

    /// Adds a feature with those that it implies, or removes it with those that imply it.
    pub fn set(&mut self, feature: Feature, on: bool) {
        self.features = self.features & !(1 << feature as u32) | u64::from(on) << feature as u32;
        for &other in Feature::ALL {
            let (implying, implied) = if on { (feature, other) } else { (other, feature) };
            if implying.info().implies.contains(&implied) {
                self.set(other, on);
            }
        }
    }

    /// The highest version of SPIR-V that a device with these features is sure to read.
    pub fn spirv_version(self) -> Version {
        self.features().map(Feature::spirv_version).fold(self.opencl.spirv_version(), Ord::max)
    }

    /// Whether a module may declare the capability without a SPIR-V extension.
    pub fn has_capability(self, capability: Capability) -> bool {
        BASIC_CAPABILITIES.contains(&capability)
            || (capability == Capability::PipeStorage && self.opencl == OpenCl::V2_2)
            || self.features().any(|feature| feature.info().capabilities.contains(&capability))
    }

    /// The error for `what`, which needs a feature that this environment lacks.
    pub fn lacks(self, what: &str, feature: Feature) -> Error {
        let (name, opencl) = (feature.name(), self.opencl.name());
        let lack = if self.opencl.includes(feature) { "is removed from" } else { "is not part of" };
        Error::new(ErrorKind::NotEnabled, format!("{what} needs the feature {name}, which {lack} {opencl}"))
            .with_help(format!("pass --features +{name} if the device has it"))
            .for_feature(name)
    }
}

impl Target {
    /// Whether there is an environment, and it does not have the feature.
    pub fn lacks(&self, feature: Feature) -> bool {
        self.environment.is_some_and(|environment| !environment.has(feature))
    }
    /// The scope for a function of OpenCL C 1.2, which every device has even if it does not claim the device's scope.
    pub fn implied_scope(&self, scope: u32) -> u32 {
        if scope == Scope::Device.0 && self.lacks(Feature::DeviceScope) { Scope::Workgroup.0 } else { scope }
    }

    /// Narrows the target to an environment. Only from OpenCL 3.0 on, where each device has its own versions of SPIR-V,
    /// can `max_version` raise the environment's.
    pub fn enter(&mut self, environment: Environment, max_version: Option<Version>) {
        let implied = environment.spirv_version();
        self.max_version = match max_version {
            Some(version) if environment.opencl >= OpenCl::V3_0 || version < implied => version,
            _ => implied,
        };
        for &it in environment.features().flat_map(|feature| feature.info().extensions) {
            self.set(it, true);
        }
        self.environment = Some(environment);
    }
}
