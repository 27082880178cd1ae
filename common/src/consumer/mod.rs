//! What the consumer of a module accepts: a highest version, extensions, and perhaps an OpenCL environment.

mod demands;
mod environment;
mod extension;
mod feature;
mod feature_lists;
#[cfg(test)]
mod manual;
mod requirement;
pub mod vulkan;

pub use demands::demands;
pub use environment::{Environment, OpenCl};
pub use extension::Extension;
pub use feature::Feature;
pub use feature_lists::parse_features;
pub use requirement::{Demand, Requirement, least_environment, list_missing};

use crate::spirv::grammar::Needs;
use crate::spirv::{Capability, OperandKind, Version};
use crate::{Error, ErrorKind, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub max_version: Version,
    pub environment: Option<Environment>,
    allowed: [bool; Extension::ALL.len()],
    /// Those that are allowed by their own name, and not only by `+all`.
    named: [bool; Extension::ALL.len()],
}

/// What makes a feature available.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provider {
    Version(Version),
    Extension(Extension),
}

impl Default for Target {
    fn default() -> Self {
        Self {
            max_version: Version::LATEST,
            environment: None,
            allowed: [false; Extension::ALL.len()],
            named: [false; Extension::ALL.len()],
        }
    }
}

impl Target {
    pub fn allows(&self, extension: Extension) -> bool {
        self.allowed[extension as usize]
    }

    /// Whether the extension is allowed by its own name. Only then does one that few drivers have replace core SPIR-V.
    pub fn asks_for(&self, extension: Extension) -> bool {
        self.named[extension as usize] && self.allows(extension)
    }

    /// Whether the consumer is a driver for DPC++, which is told by a draft that DPC++ always names. Such a driver
    /// reads some things that spirv-val refuses.
    pub fn has_intels_dialect(&self) -> bool {
        self.asks_for(Extension::SPV_INTEL_joint_matrix)
    }

    pub fn set(&mut self, extension: Extension, allowed: bool) {
        self.named[extension as usize] = allowed;
        self.allowed[extension as usize] = allowed;
    }

    /// Applies a list such as `+all,-SPV_KHR_fma`, from left to right. Untyped pointers would change every module, and
    /// none needs them: only their own name turns them on.
    pub fn apply_extension_list(&mut self, list: &str) -> Result<()> {
        for item in list.split(',').map(str::trim).filter(|item| !item.is_empty()) {
            let (allowed, name) = match item.split_at_checked(1) {
                Some(("+", name)) => (true, name),
                Some(("-", name)) => (false, name),
                _ => {
                    return Err(Error::new(ErrorKind::InvalidOption, format!("extension `{item}` has no sign"))
                        .with_help(format!("write `+{item}` to allow it, or `-{item}` to rule it out")));
                }
            };
            match Extension::from_name(name) {
                Some(extension) => self.set(extension, allowed),
                None if name == "all" => {
                    let untyped = allowed && self.allows(Extension::SPV_KHR_untyped_pointers);
                    self.allowed.fill(allowed);
                    self.named = self.named.map(|named| named && allowed);
                    self.set(Extension::SPV_KHR_untyped_pointers, untyped);
                }
                None => return Err(unknown_extension(name)),
            }
        }
        Ok(())
    }

    /// How this target provides a feature, its capabilities aside. An allowed extension comes before a later version.
    pub fn provider(&self, needs: &Needs) -> Option<Provider> {
        let core = match needs.since {
            None if needs.extensions().next().is_none() => Some(Version::V1_0),
            since => since.filter(|&since| since <= self.max_version),
        };
        // A device need not have a capability that came from an extension, whatever versions it reads.
        let is_optional = self.environment.is_some() && Self::is_extensions_capability(needs);
        let core = core.filter(|&since| since == Version::V1_0 || !is_optional);
        let extension = || known_extensions(needs).filter(|&extension| self.allows(extension)).min();
        match core {
            Some(Version::V1_0) => Some(Provider::Version(Version::V1_0)),
            _ => extension().map(Provider::Extension).or(core.map(Provider::Version)),
        }
    }

    fn is_extensions_capability(needs: &Needs) -> bool {
        needs.extensions().next().is_some() && capability_with(needs).is_some()
    }

    /// Whether an OpenCL module for this target may declare the capability.
    pub fn allows_capability(&self, capability: Capability) -> bool {
        !is_for_shaders(capability) && capability.info().is_some_and(|info| self.provider(&info.needs).is_some())
    }

    /// Whether a module for this target may use an instruction or an enumerant other than a capability.
    pub fn meets(&self, needs: &Needs) -> bool {
        self.provider(needs).is_some()
            && (needs.capabilities().is_empty() || needs.capabilities().iter().any(|&one| self.allows_capability(one)))
    }

    /// Whether the needs are met, or else a feature would meet them. A module is written with such a feature all the
    /// same, so that the check of the finished module can list every one that is missing.
    pub fn could_meet(&self, needs: &Needs) -> bool {
        self.meets(needs) || self.with_all_features().is_some_and(|richest| richest.meets(needs))
    }

    /// Gives this target with every feature added to its environment, if it has one.
    pub fn with_all_features(&self) -> Option<Self> {
        let (mut richest, mut environment) = (self.clone(), self.environment?);
        for &feature in Feature::ALL {
            environment.set(feature, true);
        }
        richest.enter(environment, None);
        richest.max_version = richest.max_version.max(self.max_version);
        Some(richest)
    }

    /// The error for `what`, whose needs this target does not meet. It names the flag that would help.
    pub fn unmet(&self, what: &str, needs: &Needs) -> Error {
        let capabilities = capability_with(needs).map_or(needs.capabilities().to_vec(), |own| vec![own]);
        let mut features = capabilities.into_iter().flat_map(|one| Requirement::Capability(one).features());
        if let Some(environment) = self.environment
            && let Some(feature) = features.find(|&feature| !environment.has(feature))
        {
            return environment.lacks(what, feature);
        }
        let of_capability = needs.capabilities().iter().find(|&&one| !is_for_shaders(one)).and_then(|one| one.info());
        let needs = match of_capability {
            Some(capability) if self.provider(needs).is_some() => &capability.needs,
            _ => needs,
        };
        match (known_extensions(needs).min(), needs.since.filter(|&since| since > self.max_version)) {
            (Some(extension), _) => needs_extension(what, extension),
            (None, Some(since)) => self.needs_version(what, since),
            (None, None) => Error::unsupported(format!("{what} is not available to OpenCL kernels")),
        }
    }

    /// The error for `what`, which needs a later version of SPIR-V than this target's.
    pub fn needs_version(&self, what: &str, version: Version) -> Error {
        let is_fixed = self.environment.is_some_and(|it| it.opencl < OpenCl::V3_0 && it.spirv_version() < version);
        let flags = match is_fixed {
            true if version <= OpenCl::V2_2.spirv_version() => "--env opencl2.2, or --env opencl3.0 and --max-version",
            true => "--env opencl3.0 and --max-version",
            false => "--max-version",
        };
        Error::new(ErrorKind::NotEnabled, format!("{what} needs SPIR-V {version}"))
            .with_help(format!("pass {flags} {version} or later if the driver supports it"))
    }
}

pub fn needs_extension(what: &str, extension: Extension) -> Error {
    Error::new(ErrorKind::NotEnabled, format!("{what} needs the extension {}", extension.name()))
        .with_help(format!("pass --ext=+{} if the driver supports it", extension.name()))
}

/// The capability whose own needs these are.
fn capability_with(needs: &Needs) -> Option<Capability> {
    let all = OperandKind::Capability.enumerants();
    all.iter().find(|info| std::ptr::eq(&info.needs, needs)).map(|info| Capability(info.value))
}

fn known_extensions(needs: &Needs) -> impl Iterator<Item = Extension> {
    needs.extensions().filter_map(Extension::from_name)
}

fn is_for_shaders(capability: Capability) -> bool {
    capability == Capability::Matrix
        || capability
            .info()
            .is_some_and(|info| info.needs.capabilities().iter().any(|&implied| is_for_shaders(implied)))
}

fn unknown_extension(name: &str) -> Error {
    let error = Error::new(ErrorKind::InvalidOption, format!("unknown extension `{name}`"));
    let distance = |known: &&Extension| strsim::levenshtein(&known.name().to_lowercase(), &name.to_lowercase());
    match Extension::ALL.iter().min_by_key(distance) {
        Some(nearest) => error.with_help(format!("the nearest name is `{}`", nearest.name())),
        None => error,
    }
}
