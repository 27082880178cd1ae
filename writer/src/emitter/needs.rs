//! The capabilities, extensions and version that what has been written needs.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;
use spivot_common::consumer::{Extension, Provider, Target};
use spivot_common::spirv::grammar;
use spivot_common::spirv::{Capability, Op, OperandKind, Version};
use spivot_common::{Error, Result};
use spivot_llvm::room::usual_set;

use crate::code::Need;

pub struct Needs<'a> {
    target: &'a Target,
    /// What the target lacks and a feature would bring. The finished module is refused for all of it at once.
    pub missing: Vec<Error>,
    version: Version,
    capabilities: BTreeSet<Capability>,
    /// The module must declare one capability of each of these lists.
    choices: Vec<&'static [Capability]>,
    /// With the version from which each is no longer needed.
    extensions: BTreeMap<&'static str, Option<Version>>,
    seen_ops: Vec<bool>,
    seen_enumerants: FxHashSet<(OperandKind, u32)>,
    last_enumerant: Option<(OperandKind, u32)>,
}

impl<'a> Needs<'a> {
    pub fn new(target: &'a Target) -> Self {
        Self {
            target,
            missing: Vec::new(),
            version: Version::V1_0,
            capabilities: BTreeSet::from([Capability::Addresses, Capability::Kernel]),
            choices: Vec::new(),
            extensions: BTreeMap::new(),
            seen_ops: vec![false; grammar::OPCODE_LIMIT],
            seen_enumerants: usual_set(),
            last_enumerant: None,
        }
    }

    pub fn version(&self) -> Version {
        self.version
    }

    pub fn capabilities(&self) -> impl Iterator<Item = Capability> {
        let is_superseded = |one| one == Capability::Float16Buffer && self.capabilities.contains(&Capability::Float16);
        self.capabilities.iter().copied().filter(move |&one| !is_superseded(one))
    }

    pub fn extensions(&self) -> impl Iterator<Item = &'static str> {
        self.extensions.iter().filter(|(_, core)| core.is_none_or(|core| core > self.version)).map(|(&name, _)| name)
    }

    pub fn add(&mut self, need: Need) -> Result<()> {
        match need {
            Need::Capability(capability) => return self.capability(capability),
            Need::Extension(extension) => drop(self.extensions.insert(extension.name(), None)),
            Need::Version(version) if version > self.target.max_version => {
                return Err(self.target.needs_version("the module", version));
            }
            Need::Version(version) => self.version = self.version.max(version),
        }
        Ok(())
    }

    /// Asking for a non-semantic instruction set allows its extension.
    pub fn non_semantic_instructions(&mut self) {
        self.extensions.insert(Extension::SPV_KHR_non_semantic_info.name(), Some(Version::V1_6));
    }

    pub fn capability(&mut self, capability: Capability) -> Result<()> {
        if self.capabilities.contains(&capability) {
            return Ok(());
        }
        let what = || format!("the capability {capability:?}");
        let info = capability.info().ok_or_else(|| Error::unsupported(format!("{} is unknown", what())))?;
        if !self.target.allows_capability(capability) || !self.provide(&info.needs) {
            self.miss(&what(), &info.needs)?;
        }
        self.capabilities.insert(capability);
        Ok(())
    }

    #[inline]
    pub fn instruction(&mut self, op: Op) -> Result<()> {
        match self.seen_ops.get_mut(usize::from(op.0)) {
            Some(seen @ false) => *seen = true,
            _ => return Ok(()),
        }
        self.new_instruction(op)
    }

    #[cold]
    fn new_instruction(&mut self, op: Op) -> Result<()> {
        op.info().map_or(Ok(()), |info| self.feature(&info.needs, || format!("{op:?}")))
    }

    #[inline]
    pub fn enumerant(&mut self, kind: OperandKind, value: u32) -> Result<()> {
        let is_repeated = self.last_enumerant.replace((kind, value)) == Some((kind, value));
        if is_repeated || !self.seen_enumerants.insert((kind, value)) {
            Ok(())
        } else {
            self.new_enumerant(kind, value)
        }
    }

    #[cold]
    fn new_enumerant(&mut self, kind: OperandKind, value: u32) -> Result<()> {
        for value in kind.parts(value) {
            let info =
                kind.enumerant(value).ok_or_else(|| Error::unsupported(format!("{kind:?} {value} is unknown")))?;
            self.feature(&info.needs, || format!("{kind:?} {}", info.name()))?;
        }
        Ok(())
    }

    /// Whether a feature raises no version, and needs no extension that is off.
    pub fn is_free(&self, needs: &grammar::Needs, version: Version) -> bool {
        let is_free = |needs: &grammar::Needs| match self.target.provider(needs) {
            Some(Provider::Version(since)) => since <= version,
            provider => provider.is_some(),
        };
        let is_free_capability = |&one: &Capability| {
            self.target.allows_capability(one) && one.info().is_some_and(|info| is_free(&info.needs))
        };
        is_free(needs) && (needs.capabilities().is_empty() || needs.capabilities().iter().any(is_free_capability))
    }

    fn feature(&mut self, needs: &'static grammar::Needs, what: impl Fn() -> String) -> Result<()> {
        let mut allowed = needs.capabilities().iter().filter(|&&one| self.target.allows_capability(one));
        let first_allowed = allowed.next().copied();
        let has_choice = allowed.next().is_some();
        // The capability of an extension's feature brings the extension with it.
        let is_extensions = |one: Capability| one.info().is_some_and(|info| info.needs.since.is_none());
        let comes_with_capability = first_allowed.is_some_and(is_extensions) && needs.since.is_none();
        let lacks_capability = first_allowed.is_none() && !needs.capabilities().is_empty();
        if lacks_capability || !(comes_with_capability || self.provide(needs)) {
            return self.miss(&what(), needs);
        }
        match first_allowed {
            Some(_) if has_choice => self.choices.push(needs.capabilities()),
            Some(only) => self.capability(only)?,
            None => {}
        }
        Ok(())
    }

    fn miss(&mut self, what: &str, needs: &grammar::Needs) -> Result<()> {
        let error = self.target.unmet(what, needs);
        if error.feature().is_none() {
            return Err(error);
        }
        self.missing.push(error);
        Ok(())
    }

    fn provide(&mut self, needs: &grammar::Needs) -> bool {
        match self.target.provider(needs) {
            Some(Provider::Version(version)) => self.version = self.version.max(version),
            Some(Provider::Extension(extension)) => {
                let core = self.extensions.entry(extension.name()).or_insert(needs.since);
                *core = core.zip(needs.since).map(|(earlier, own)| earlier.max(own));
            }
            None => return false,
        }
        true
    }

    /// Declares one capability of each choice that none satisfies.
    pub fn settle(&mut self) -> Result<()> {
        for choice in std::mem::take(&mut self.choices) {
            if !choice.iter().any(|one| self.capabilities.contains(one))
                && let Some(&first) = choice.iter().find(|&&one| self.target.allows_capability(one))
            {
                self.capability(first)?;
            }
        }
        Ok(())
    }

    /// The first of these that is allowed.
    pub fn any_capability(&mut self, choice: &[Capability]) -> Result<()> {
        self.capability(choice.iter().copied().find(|&one| self.target.allows_capability(one)).unwrap_or(choice[0]))
    }
}
