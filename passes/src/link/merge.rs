//! Makes one module of what is reached in several. The globals keep the order of the inputs.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};
use spivot_common::conventions::Metadata;
use spivot_common::{Error, Result};
use spivot_llvm::builder::UniqueNames;
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{
    Alias, ConstantId, Function, FunctionId, Global, Linkage, MODULE_FLAGS, Module, Name, TypeId, Variable, display,
};
use spivot_llvm::metadata::NodeId;

use super::lists;
use super::member::Part;
use super::symbols::Definition;
use super::transfer::{Destination, Transfer};

pub struct Merged {
    pub module: Module,
    /// Each part has the counterparts of the functions that it has brought in.
    pub functions: Vec<Table<FunctionId, Option<FunctionId>>>,
    /// Each function that has a body, with its part.
    pub origins: Vec<(FunctionId, usize)>,
}

struct Merger {
    to: Destination,
    parts: Vec<Part>,
    transfers: Vec<Transfer>,
    /// Each global that is copied: its part, its handle there, and its new one.
    copied: Vec<(usize, Global, Global)>,
}

pub fn merge(mut parts: Vec<Part>) -> Result<Merged> {
    let mut to = Destination::default();
    to.module.triple.clone_from(&parts[0].module.triple);
    to.module.types.set_layout(parts[0].module.types.layout().clone());
    to.module.types.pointer_bits = parts[0].module.types.pointer_bits;
    let mut transfers = Vec::new();
    for (index, part) in parts.iter_mut().enumerate() {
        if part.is_used {
            to.module.assembly = [&to.module.assembly[..], &part.module.assembly].concat().into();
        }
        transfers.push(Transfer::new(std::mem::take(&mut part.module), index, &mut to)?);
    }
    let mut merger = Merger { to, parts, transfers, copied: Vec::new() };
    merger.declare_globals();
    merger.resolve_borrowed();
    merger.fill_globals();
    merger.join_lists()?;
    merger.join_named_metadata();
    merger.rename_locals();
    merger.check_layouts()?;

    let mut functions: Vec<_> = merger.transfers.iter().map(|it| Table::filled(None, it.functions.len())).collect();
    let mut origins = Vec::new();
    for (part, old, new) in merger.copied {
        if let (Global::Function(old), Global::Function(new)) = (old, new) {
            functions[part][old] = Some(new);
            origins.push((new, part));
        }
    }
    origins.retain(|&(id, _)| merger.to.module.functions[id].is_defined);
    Ok(Merged { module: merger.to.module, functions, origins })
}

impl Merger {
    fn declare_globals(&mut self) {
        // An intrinsic's name may stand for several signatures in old releases, so each of those has a declaration.
        let mut declarations: FxHashMap<(Name, Option<TypeId>), Global> = FxHashMap::default();
        for index in 0..self.parts.len() {
            let borrowed: FxHashSet<_> = self.parts[index].borrowed.iter().map(|row| row.0).collect();
            for global in self.transfers[index].from.globals() {
                let (from, part) = (&self.transfers[index].from, &self.parts[index]);
                if !part.reach.has(global)
                    || borrowed.contains(&global)
                    || from.linkage_of(global) == Linkage::Appending
                {
                    continue;
                }
                if from.defines(global) || from.name_of(global).is_empty() {
                    let new = self.copy_global(index, global);
                    self.point(index, global, new);
                    continue;
                }
                let (name, linkage) = (from.name_of(global).clone(), from.linkage_of(global));
                let signature = match global {
                    Global::Function(id) if from.functions[id].is_intrinsic() => Some(from.functions[id].signature),
                    _ => None,
                };
                let key = (name, signature.map(|ty| self.transfers[index].ty(&mut self.to, ty)));
                let new = *declarations.entry(key).or_insert_with(|| self.copy_global(index, global));
                if linkage == Linkage::External {
                    self.to.module.set_linkage(new, linkage);
                }
                self.point(index, global, new);
            }
        }
    }

    /// Copies a global with the handles of its old module still in it, which [`Self::fill_globals`] replaces.
    fn copy_global(&mut self, part: usize, global: Global) -> Global {
        let (from, to) = (&mut self.transfers[part].from, &mut self.to.module);
        let (new, is_state) = match global {
            Global::Variable(id) => {
                let mut variable = from.variables[id].clone();
                variable.symbol.comdat = None;
                (Global::Variable(to.variables.push(variable)), !from.variables[id].is_constant)
            }
            Global::Function(id) => {
                let body = std::mem::take(&mut from.functions[id].body);
                let mut function = Function { body, ..from.functions[id].clone() };
                function.symbol.comdat = None;
                (Global::Function(to.functions.push(function)), false)
            }
        };
        // Another module may have its own copy of the library's code, and must share only its state.
        if self.parts[part].is_library && !is_state && to.defines(new) {
            to.set_linkage(new, Linkage::Internal);
        }
        self.copied.push((part, global, new));
        new
    }

    fn point(&mut self, part: usize, old: Global, new: Global) {
        let address = self.to.module.address_of(new);
        self.point_at(part, old, address);
    }

    /// A declaration may lie in another address space than its definition.
    fn point_at(&mut self, part: usize, old: Global, address: ConstantId) {
        let transfer = &mut self.transfers[part];
        let space = match old {
            Global::Variable(id) => transfer.from.variables[id].space,
            Global::Function(id) => transfer.from.functions[id].space,
        };
        let ty = self.to.module.types.intern(spivot_llvm::ir::TypeKind::Pointer(space));
        *transfer.global(old) = lists::converted(&mut self.to.module, address, ty, 0);
    }

    /// An alias may stand for a global that is itself defined elsewhere, so the aliases come last.
    fn resolve_borrowed(&mut self) {
        let mut all = Vec::new();
        for (index, part) in self.parts.iter().enumerate() {
            all.extend(part.borrowed.iter().map(|&(global, owner)| (index, global, owner)));
        }
        all.sort_by_key(|(_, _, owner)| matches!(owner.definition, Definition::Alias(_)));
        for (part, global, owner) in all {
            let transfer = &mut self.transfers[owner.member];
            let address = match owner.definition {
                Definition::Global(definition) => *transfer.global(definition),
                Definition::Alias(index) => Some(transfer.constant(&mut self.to, transfer.from.aliases[index].target)),
            };
            if let Some(address) = address {
                self.point_at(part, global, address);
            }
        }
    }

    fn fill_globals(&mut self) {
        for &(part, _, new) in &self.copied {
            let (transfer, to) = (&mut self.transfers[part], &mut self.to);
            match new {
                Global::Variable(id) => {
                    let mut variable = to.module.variables[id].clone();
                    fill_variable(transfer, to, &mut variable);
                    to.module.variables[id] = variable;
                }
                Global::Function(id) => {
                    let body = std::mem::take(&mut to.module.functions[id].body);
                    let mut function = Function { body, ..to.module.functions[id].clone() };
                    fill_function(transfer, to, &mut function);
                    to.module.functions[id] = function;
                }
            }
        }
        for (part, transfer) in self.parts.iter().zip(&mut self.transfers) {
            for (index, _) in part.aliases.iter().enumerate().filter(|&(_, &stays)| stays) {
                let alias = transfer.from.aliases[index].clone();
                if part.reach.has_target_of(&transfer.from, alias.target) {
                    let (ty, target) =
                        (transfer.ty(&mut self.to, alias.ty), transfer.constant(&mut self.to, alias.target));
                    self.to.module.aliases.push(Alias { ty, target, ..alias });
                }
            }
        }
    }

    fn join_lists(&mut self) -> Result<()> {
        let mut joined: IndexMap<Name, (Variable, Vec<ConstantId>)> = IndexMap::new();
        for (part, transfer) in self.parts.iter().zip(&mut self.transfers) {
            for entry in &part.lists {
                let content = transfer.constant(&mut self.to, entry.content);
                let old = &transfer.from.variables[entry.list];
                let empty =
                    || Variable { section: old.section.clone(), ..Variable::new(&old.name, TypeId::VOID, old.space) };
                joined.entry(old.name.clone()).or_insert_with(|| (empty(), Vec::new())).1.push(content);
            }
        }
        let module = &mut self.to.module;
        for (name, (variable, entries)) in joined {
            let differs = || Error::invalid(format!("the entries of `{}` have different types", display(&name)));
            let content = lists::array(module, &entries).ok_or_else(differs)?;
            let (ty, linkage) = (module.constants[content].ty, Linkage::Appending);
            module.variables.push(Variable { ty, linkage, initializer: Some(content), ..variable });
        }
        Ok(())
    }

    /// Lists of one name are joined. Of flags with one name the first stays, and a permission must be every part's.
    fn join_named_metadata(&mut self) {
        let mut joined: IndexMap<String, Vec<NodeId>> = IndexMap::new();
        let (mut flags, mut all_contract) = (FxHashSet::default(), true);
        for (_, transfer) in self.parts.iter().zip(&mut self.transfers).filter(|(part, _)| part.is_used) {
            all_contract &= transfer.from.named(Metadata::AllowsContraction).is_some();
            for (name, nodes) in std::mem::take(&mut transfer.from.named_metadata) {
                let is_flags = name == MODULE_FLAGS;
                let kept = joined.entry(name).or_default();
                for node in nodes {
                    let items = transfer.from.tuple(node);
                    let key = items.get(1).filter(|_| is_flags).and_then(|&key| transfer.from.metadata_string(key));
                    let is_repeated = key.is_some_and(|key| !flags.insert(key.to_vec()));
                    if !is_repeated && !transfer.is_gone(node) && !items.iter().any(|&item| transfer.is_gone(item)) {
                        kept.push(transfer.node(&mut self.to, node));
                    }
                }
            }
            transfer.finish_nodes(&mut self.to);
        }
        if !all_contract {
            joined.shift_remove(Metadata::AllowsContraction.name());
        }
        self.to.module.named_metadata = joined.into_iter().collect();
    }

    /// A local name gives way to one that other modules see, and to that of a kernel.
    fn rename_locals(&mut self) {
        let (module, mut names) = (&mut self.to.module, UniqueNames::default());
        let is_kernel = |global| matches!(global, Global::Function(id) if module.functions[id].convention.is_kernel());
        let (mut local, shared): (Vec<_>, Vec<_>) = module.globals().partition(|&it| module.linkage_of(it).is_local());
        local.sort_by_key(|&global| !is_kernel(global));
        for name in shared.iter().map(|&global| module.name_of(global)).chain(module.aliases.iter().map(|it| &it.name))
        {
            names.owners.insert(name.clone(), ());
        }
        for global in local {
            let name = names.claim(module.name_of(global), ".", ());
            module.rename(global, name);
        }
    }

    fn check_layouts(&self) -> Result<()> {
        let (first, layout) = (&self.parts[0].name, self.to.module.types.layout());
        for (part, transfer) in self.parts.iter().zip(&self.transfers).filter(|(part, _)| part.is_used) {
            let (types, own) = (&transfer.from.types, transfer.from.types.layout());
            let what = match transfer.types.mismatch {
                Some(ty) => format!("the layout of `{}`", types.spell(ty)),
                None if own.pointer(0).bits != layout.pointer(0).bits => "the size of a pointer".to_owned(),
                None if own.is_big_endian != layout.is_big_endian => "the order of bytes".to_owned(),
                None if own.alloca_space != layout.alloca_space => "the address space of the stack".to_owned(),
                None if !are_alike(&transfer.from.triple, &self.to.module.triple) => "the kind of processor".to_owned(),
                None => continue,
            };
            let message = format!("`{first}` and `{}` differ in {what}, so they cannot be linked", part.name);
            return Err(Error::invalid(message).in_file(&part.name).with_help("compile both for one target"));
        }
        Ok(())
    }
}

/// All of SPIR's triples go together, and a module without one goes with any.
fn are_alike(one: &str, other: &str) -> bool {
    let processor =
        |triple| if str::starts_with(triple, "spir") { "spir" } else { str::split(triple, '-').next().unwrap_or("") };
    one.is_empty() || other.is_empty() || processor(one) == processor(other)
}

fn fill_variable(transfer: &mut Transfer, to: &mut Destination, variable: &mut Variable) {
    variable.ty = transfer.ty(to, variable.ty);
    variable.initializer = variable.initializer.map(|content| transfer.constant(to, content));
    variable.attributes = transfer.attributes(to, variable.attributes);
    transfer.attachments(to, &mut variable.attachments);
    for node in &mut variable.debug {
        *node = transfer.node(to, *node);
    }
}

fn fill_function(transfer: &mut Transfer, to: &mut Destination, function: &mut Function) {
    (function.signature, function.result) = (transfer.ty(to, function.signature), transfer.ty(to, function.result));
    for parameter in &mut function.parameters {
        (parameter.ty, parameter.pointee) =
            (transfer.ty(to, parameter.ty), parameter.pointee.map(|ty| transfer.ty(to, ty)));
    }
    function.attributes = transfer.attributes(to, function.attributes);
    function.subprogram = transfer.node(to, function.subprogram);
    transfer.attachments(to, &mut function.attachments);
    transfer.body(to, &mut function.body);
}
