//! Gives the functions of a module their new names.

use std::collections::HashMap;

use spivot_common::{Error, Result};
use spivot_llvm::ir::{
    self, Alias, ConstantId, ConstantKind, Function, FunctionId, Global, Linkage, Module, Name, TypeId, TypeKind, Value,
};
use spivot_llvm::metadata::Kind;
use spivot_passes::edit::{apply_counterparts, replace_constants};

use super::{Language, RemangleOptions, remangle_symbol};

/// Something that has a name in the module.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Symbol {
    Global(Global),
    Alias(usize),
}

struct Renamer<'m> {
    module: &'m mut Module,
    holders: HashMap<Name, Symbol>,
    /// Says for each function that goes which symbol takes its uses.
    merged: HashMap<FunctionId, Symbol>,
}

/// Tells whether the linker takes the definition from another module.
fn is_imported(module: &Module, symbol: Symbol) -> bool {
    matches!(symbol, Symbol::Global(it) if !module.defines(it) || module.linkage_of(it) == Linkage::AvailableExternally)
}

pub fn rename_builtins(module: &mut Module, options: &RemangleOptions) -> Result<()> {
    let mut changes = Vec::new();
    for (id, function) in module.functions.iter().filter(|(_, function)| !function.linkage.is_local()) {
        let is_imported = is_imported(module, Symbol::Global(Global::Function(id)));
        // A function that user code defines is its own, whatever its name.
        if options.to == Language::OpenCl && !is_imported {
            continue;
        }
        let old = ir::display(&function.name).into_owned();
        let mut names = remangle_symbol(&old, options)?;
        if is_imported {
            names.truncate(1);
        }
        if names != [old.as_str()] {
            changes.push((is_imported, id, old, names));
        }
    }
    // One function may take the name that another gives up, so all give theirs up first.
    for &(_, id, ..) in &changes {
        module.functions[id].name = Name::default();
    }
    // Definitions go first, so that a declaration of one of their names merges into them.
    changes.sort_by_key(|&(is_imported, ..)| is_imported);
    let mut holders: HashMap<_, _> =
        module.globals().map(|it| (module.name_of(it).clone(), Symbol::Global(it))).collect();
    holders.extend(module.aliases.iter().enumerate().map(|(position, it)| (it.name.clone(), Symbol::Alias(position))));
    let (mut renamer, mut origins) = (Renamer { module, holders, merged: HashMap::new() }, HashMap::new());
    for (_, id, old, names) in &changes {
        if let Some(name) = names.iter().find(|name| !renamer.can_share(*id, name)) {
            let other = origins.get(name).copied().unwrap_or(name);
            return Err(Error::invalid(format!("`{other}` and `{old}` both become `{name}`, but their types differ"))
                .with_help("check that --long, --char and --default-space describe the compiler of the C++ side"));
        }
        for name in names {
            origins.entry(name).or_insert(old);
        }
        renamer.give_names(*id, names);
    }
    renamer.redirect_uses();
    Ok(())
}

impl Renamer<'_> {
    fn address(&mut self, symbol: Symbol) -> ConstantId {
        match symbol {
            Symbol::Global(global) => self.module.address_of(global),
            Symbol::Alias(position) => {
                let ty = self.module.constants[self.module.aliases[position].target].ty;
                self.module.constants.intern(ty, ConstantKind::Alias(position as u32))
            }
        }
    }

    /// Gives the type of a symbol's address, and that of what lies there.
    fn types_of(&mut self, symbol: Symbol) -> (TypeKind, TypeId) {
        let (address, module) = (self.address(symbol), &self.module);
        let content = match symbol {
            Symbol::Global(Global::Function(id)) => module.functions[id].signature,
            Symbol::Global(Global::Variable(id)) => module.variables[id].ty,
            Symbol::Alias(position) => module.aliases[position].ty,
        };
        (module.types.kind(module.constants[address].ty).clone(), content)
    }

    /// Tells whether a name is free, or has a holder of the function's type.
    fn can_share(&mut self, id: FunctionId, name: &str) -> bool {
        let holder = self.holders.get(name.as_bytes()).copied();
        holder.is_none_or(|holder| self.types_of(holder) == self.types_of(Symbol::Global(Global::Function(id))))
    }

    /// Of two symbols with one name the first stays, unless only the second is a definition.
    fn give_names(&mut self, id: FunctionId, names: &[String]) {
        let own = Symbol::Global(Global::Function(id));
        let (address, is_defined) = (self.address(own), !is_imported(self.module, own));
        for name in names.iter().map(|name| Name::from(name.as_bytes())) {
            let declaration = match self.holders.get(&name) {
                None => None,
                Some(&holder @ Symbol::Global(Global::Function(it)))
                    if is_defined && is_imported(self.module, holder) =>
                {
                    Some(it)
                }
                Some(_) => continue,
            };
            let (function, mut symbol) = (&mut self.module.functions[id], own);
            if function.name.is_empty() {
                function.name = name.clone();
            } else {
                let (ty, linkage, alike) =
                    (function.signature, function.linkage, ir::Symbol { comdat: None, ..function.symbol });
                symbol = Symbol::Alias(self.module.aliases.len());
                self.module.aliases.push(Alias { name: name.clone(), ty, linkage, symbol: alike, target: address });
            }
            self.merged.extend(declaration.map(|declaration| (declaration, symbol)));
            self.holders.insert(name, symbol);
        }
        match self.holders[names[0].as_bytes()] {
            _ if !self.module.functions[id].name.is_empty() => {}
            // The function's own alias has its name already, and still needs the body.
            Symbol::Alias(position) if self.module.aliases[position].target == address => {
                self.module.set_linkage(Global::Function(id), Linkage::Private);
            }
            holder => _ = self.merged.insert(id, holder),
        }
    }

    fn redirect_uses(mut self) {
        if self.merged.is_empty() {
            return;
        }
        let mut addresses = HashMap::new();
        for id in self.module.functions.handles() {
            let Some(&taker) = self.merged.get(&id) else { continue };
            addresses.insert(id, self.address(taker));
            let (types, signature) = (&self.module.types, self.module.functions[id].signature);
            let gone = Function::new(types, b"", signature).expect("it is a function's type");
            self.module.functions[id] = Function { is_on_demand: true, ..gone };
        }
        let module = self.module;
        let counterparts = replace_constants(module, |module, constant| match module.constants[constant].kind {
            ConstantKind::Function(id) => addresses.get(&id).copied(),
            _ => None,
        });
        apply_counterparts(module, &counterparts);
        for alias in &mut module.aliases {
            alias.target = counterparts[alias.target];
        }
        for extra in module.functions.items_mut().iter_mut().flat_map(|function| &mut function.body.extras) {
            for value in &mut extra.values {
                *value = value.constant().map_or(*value, |constant| Value::Constant(counterparts[constant]));
            }
        }
        for id in module.metadata.ids() {
            let node = &mut module.metadata[id];
            if node.kind == Kind::Constant {
                node.number = counterparts[ConstantId(node.number)].0;
            }
        }
    }
}
