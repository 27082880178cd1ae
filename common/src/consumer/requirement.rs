//! Whether an environment meets what a module demands, and which is the least that does.

use std::collections::BTreeSet;

use super::{Environment, Extension, Feature, OpenCl, Target, needs_extension};
use crate::spirv::{Capability, Op, Scope, Version};
use crate::{Error, ErrorKind, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Requirement {
    Feature(Feature),
    /// OpenCL 1.2 allows it, and later versions with this feature.
    OpenCl12Or(Feature),
    /// Any version from 2.0 on.
    OpenCl20,
    /// That version alone.
    OpenCl22,
    Capability(Capability),
    Extension(Extension),
    /// No environment allows it. The text follows "OpenCL".
    Forbidden(&'static str),
}

impl From<Feature> for Requirement {
    fn from(feature: Feature) -> Self {
        Self::Feature(feature)
    }
}

pub struct Demand {
    pub requirement: Requirement,
    /// Its message says what makes the demand.
    pub place: Error,
    /// The offset of the instruction that makes it, or 0 if no single one does.
    pub word: usize,
}

/// The SPIR-V extensions that provide a capability.
fn extensions_of(capability: Capability) -> impl Iterator<Item = Extension> + Clone {
    capability.info().into_iter().flat_map(|info| info.needs.extensions()).filter_map(Extension::from_name)
}

impl Requirement {
    pub const RECURSION: Self = Self::Forbidden("forbids it");

    /// What a group instruction demands by its type, if that is a vector or has integers of fewer than 32 bits.
    pub fn of_group_type(op: Op, scope: Scope, is_vector: bool, is_narrow: bool) -> Option<Self> {
        let never = Some(Self::Forbidden("has it only for other types"));
        let is_uniform = (Op::GroupBroadcast..=Op::GroupSMax).contains(&op);
        let is_on_scalars = op == Op::GroupNonUniformBroadcastFirst
            || op == Op::GroupNonUniformRotateKHR
            || (Op::GroupNonUniformShuffle..=Op::GroupNonUniformLogicalXor).contains(&op);
        match op {
            _ if !is_vector && !is_narrow => None,
            _ if is_uniform && scope == Scope::Subgroup && (op == Op::GroupBroadcast || !is_vector) => {
                Some(Feature::SubgroupTypes.into())
            }
            _ if is_uniform || (Op::GroupIMulKHR..=Op::GroupLogicalXorKHR).contains(&op) => never,
            _ => never.filter(|_| is_vector && is_on_scalars),
        }
    }

    /// The features of which each would meet it.
    pub fn features(self) -> impl Iterator<Item = Feature> {
        Feature::ALL.iter().copied().filter(move |&feature| match self {
            Self::Feature(own) | Self::OpenCl12Or(own) => own == feature,
            Self::Extension(extension) => feature.info().extensions.contains(&extension),
            Self::Capability(Capability::DotProductInputAll) => false,
            Self::Capability(Capability::DotProductInput4x8Bit) => feature == Feature::DotProductsOfVectors,
            Self::Capability(capability) => {
                feature.info().capabilities.contains(&capability)
                    || extensions_of(capability).any(|extension| feature.info().extensions.contains(&extension))
            }
            _ => false,
        })
    }

    fn is_met(self, environment: Environment, allows: impl Fn(Extension) -> bool) -> bool {
        match self {
            Self::OpenCl12Or(_) if environment.opencl == OpenCl::V1_2 => true,
            Self::OpenCl20 => environment.opencl >= OpenCl::V2_0,
            Self::OpenCl22 => environment.opencl == OpenCl::V2_2,
            // The extension that brings these does not promise them.
            Self::Capability(it @ (Capability::DotProductInputAll | Capability::DotProductInput4x8Bit)) => {
                environment.has_capability(it)
            }
            Self::Capability(it) if environment.has_capability(it) || extensions_of(it).any(&allows) => true,
            Self::Extension(extension) => allows(extension),
            _ => self.features().any(|feature| environment.has(feature)),
        }
    }
}

impl Demand {
    /// The error for an environment that does not meet it.
    pub fn refusal(&self, environment: Environment) -> Error {
        let (what, opencl) = (self.place.message(), environment.opencl.name());
        let of_version = |version: &str| {
            Error::new(ErrorKind::NotEnabled, format!("{what} needs the environment {version}, and not {opencl}"))
                .with_help(format!("pass --env {version} if the device has that version"))
        };
        let error = match (self.requirement.features().next(), self.requirement) {
            (Some(feature), _) => environment.lacks(what, feature),
            (_, Requirement::OpenCl20) => of_version(OpenCl::V2_0.name()),
            (_, Requirement::OpenCl22 | Requirement::Capability(Capability::PipeStorage)) => {
                of_version(OpenCl::V2_2.name())
            }
            (_, Requirement::Extension(extension)) => needs_extension(what, extension),
            (_, Requirement::Capability(it))
                if let Some(extension) = extensions_of(it).min().filter(|_| it != Capability::DotProductInputAll) =>
            {
                needs_extension(what, extension)
            }
            (_, Requirement::Forbidden(rule)) => {
                Error::unsupported(format!("{what} is in no environment: OpenCL {rule}"))
                    .with_help("leave out --env if the driver accepts it all the same")
            }
            _ => Error::unsupported(format!("{what} is in no environment of OpenCL"))
                .with_help("leave out --env if the driver accepts it all the same"),
        };
        error.at(self.place.location())
    }
}

impl Target {
    /// Gives the demands that the environment, if there is one, does not meet. It leaves out those that the features
    /// for earlier ones would meet.
    pub fn unmet_among<'d>(&self, demands: &'d [Demand]) -> Vec<&'d Demand> {
        let (Some(mut environment), mut unmet) = (self.environment, Vec::new()) else { return Vec::new() };
        for demand in demands {
            if !demand.requirement.is_met(environment, |extension| self.allows(extension)) {
                unmet.push(demand);
                if let Some(feature) = demand.requirement.features().next() {
                    environment.set(feature, true);
                }
            }
        }
        unmet
    }
}

/// Gives the first of these refusals, with a line for each further feature that the others miss.
pub fn list_missing(refusals: Vec<Error>) -> Result<()> {
    let Some((first, others)) = refusals.split_first() else { return Ok(()) };
    let (mut message, mut features) = (first.message().to_owned(), Vec::from_iter(first.feature()));
    let count = features.len();
    for other in others {
        let Some(feature) = other.feature().filter(|it| !features.contains(it)) else { continue };
        features.push(feature);
        let place = other.location().to_string();
        message += &format!("\n    and {}{}{place}", other.message(), if place.is_empty() { "" } else { ": " });
    }
    if features.len() == count {
        return Err(first.clone());
    }
    let own = first.help().filter(|_| count == 0).map_or(String::new(), |help| format!("{help}; "));
    let help = format!("{own}pass --features +{} if the device has them", features.join(",+"));
    Err(Error::new(first.kind(), message).at(first.location()).with_help(help))
}

/// The earliest version of OpenCL whose devices may accept a module, with the optional features that they must have.
/// SPIR-V extensions that belong to no feature are the caller's to report. The error tells why there is no version.
pub fn least_environment(version: Version, demands: &[Demand]) -> Result<(OpenCl, Vec<Feature>)> {
    let least = Environment::new(OpenCl::V3_0);
    let mut refusal = None;
    // All that OpenCL 3.1 has is a feature of 3.0.
    for opencl in OpenCl::ALL.into_iter().filter(|&opencl| opencl <= OpenCl::V3_0) {
        let (core, mut features) = (Environment::new(opencl), BTreeSet::new());
        // What only one feature provides comes first, and then settles the choices.
        let mut open: Vec<_> = demands.iter().map(|it| it.requirement).collect();
        open.retain(|it| !matches!((it, opencl), (Requirement::OpenCl12Or(_), OpenCl::V1_2)));
        open.sort_by_key(|it| it.features().count());
        for requirement in open {
            if !requirement.features().any(|feature| features.contains(&feature)) {
                features.extend(requirement.features().next().filter(|&feature| !least.has(feature)));
            }
        }
        let mut environment = core;
        for &feature in &features {
            environment.set(feature, true);
        }
        // Before OpenCL 3.0, a device can add only what has the name of an extension.
        let is_possible = |it: &Feature| core.has(*it) || it.info().names.iter().any(|name| name.starts_with("cl_"));
        let fits = opencl == OpenCl::V3_0 || version <= environment.spirv_version() && features.iter().all(is_possible);
        match demands.iter().find(|it| !it.requirement.is_met(environment, |_| true)) {
            None if fits => return Ok((opencl, features.into_iter().collect())),
            unmet => refusal = unmet.map(|demand| demand.refusal(environment)),
        }
    }
    Err(refusal.expect("OpenCL 3.0 fits whatever meets the demands"))
}
