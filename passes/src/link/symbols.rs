//! Chooses the definition of each name that modules share.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use spivot_common::{Error, Result};
use spivot_llvm::ir::{ComdatKind, Global, Linkage, Module, Name, Symbol, display};

/// From release 21 on, clang calls a copy of a kernel by this name. Earlier releases define only the kernel.
pub const KERNEL_COPY_PREFIX: &[u8] = b"__clang_ocl_kern_imp_";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Definition {
    Global(Global),
    /// A position in the module's aliases.
    Alias(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Owner {
    pub member: usize,
    pub definition: Definition,
}

/// A definition replaces one of lower strength.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    /// It is a copy of a definition that lies elsewhere.
    Copy,
    OfLibrary,
    Discardable,
    Weak,
    /// It has this size.
    Common(u64),
    Strong,
}

pub struct Symbols(FxHashMap<Name, (Owner, Strength)>);

/// What choosing needs to know of a module.
pub struct Candidate<'m> {
    pub name: &'m str,
    pub module: &'m Module,
    pub is_library: bool,
}

impl Symbols {
    pub fn of(modules: &[Candidate]) -> Result<Self> {
        let mut symbols = Self(FxHashMap::default());
        symbols.0.reserve(modules.iter().map(|it| it.module.functions.len()).sum());
        let mut comdat_owners: FxHashMap<&[u8], usize> = FxHashMap::default();
        for (member, &Candidate { module, is_library, .. }) in modules.iter().enumerate() {
            // The first module that has a group keeps it, and the members of its other copies all go.
            let mut has_lost = Vec::new();
            for comdat in module.comdats.items() {
                let is_merged = comdat.kind != ComdatKind::NoDeduplicate && !is_library;
                has_lost.push(is_merged && *comdat_owners.entry(&comdat.name).or_insert(member) != member);
            }
            for (name, definition, linkage, symbol) in definitions(module) {
                let size = match definition {
                    Definition::Global(Global::Variable(id)) => module.types[module.variables[id].ty].size,
                    _ => 0,
                };
                let strength = match linkage {
                    _ if name.is_empty() || linkage.is_local() || linkage == Linkage::Appending => continue,
                    _ if symbol.comdat.is_some_and(|comdat| has_lost[comdat.0 as usize]) => Strength::Copy,
                    Linkage::AvailableExternally => Strength::Copy,
                    _ if is_library => Strength::OfLibrary,
                    Linkage::LinkOnce | Linkage::LinkOnceOdr => Strength::Discardable,
                    Linkage::Weak | Linkage::WeakOdr => Strength::Weak,
                    Linkage::Common => Strength::Common(size),
                    _ => Strength::Strong,
                };
                if let Some(earlier) = symbols.offer(name, Owner { member, definition }, strength) {
                    let (first, second) = (modules[earlier.member].name, modules[member].name);
                    let message = format!("`{}` is defined twice: in `{first}` and in `{second}`", display(name));
                    return Err(Error::invalid(message).in_file(second).with_help(
                        "rename one or make it `static`, or pass the file that should give way with --library",
                    ));
                }
            }
        }
        Ok(symbols)
    }

    /// Gives the earlier owner if the two cannot both be.
    fn offer(&mut self, name: &[u8], owner: Owner, strength: Strength) -> Option<Owner> {
        match self.0.entry(name.into()) {
            Entry::Vacant(free) => _ = free.insert((owner, strength)),
            Entry::Occupied(taken) if strength == Strength::Strong && taken.get().1 == strength => {
                return Some(taken.get().0);
            }
            Entry::Occupied(mut taken) if strength > taken.get().1 => _ = taken.insert((owner, strength)),
            Entry::Occupied(_) => {}
        }
        None
    }

    pub fn owner(&self, name: &[u8]) -> Option<Owner> {
        let found = self.0.get(name).or_else(|| self.0.get(name.strip_prefix(KERNEL_COPY_PREFIX)?));
        found.map(|&(owner, _)| owner)
    }

    /// Gives the definition that stands for a member's global, unless that is the global itself or there is none.
    pub fn other_owner(&self, member: usize, module: &Module, global: Global) -> Option<Owner> {
        let own = Owner { member, definition: Definition::Global(global) };
        let is_shared = !module.linkage_of(global).is_local();
        self.owner(module.name_of(global)).filter(|&owner| is_shared && owner != own)
    }
}

fn definitions(module: &Module) -> impl Iterator<Item = (&[u8], Definition, Linkage, &Symbol)> {
    let globals = module.globals().filter(|&global| module.defines(global));
    let globals =
        globals.map(|it| (&**module.name_of(it), Definition::Global(it), module.linkage_of(it), module.symbol_of(it)));
    let aliases = module.aliases.iter().enumerate();
    globals.chain(aliases.map(|(index, alias)| (&*alias.name, Definition::Alias(index), alias.linkage, &alias.symbol)))
}
