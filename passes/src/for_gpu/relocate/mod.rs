//! Moves a module to other address spaces and another data layout.
//!
//! Each type, constant and instruction gets its counterpart. Where a pointer then is not in the space that its user
//! wants, a cast is added, and a cast between two spaces that have become one is dropped.
//!
//! ```text
//! %a = alloca i32                                    %a = alloca i32, addrspace(5)
//! %p = addrspacecast ptr %a to ptr addrspace(4)  =>  %p = addrspacecast ptr addrspace(5) %a to ptr
//! ```

mod bodies;
mod constants;
mod symbols;
mod types;

use spivot_common::Result;
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{Attribute, AttributeSet, ConstantId, Constants, FunctionId, Module, TypeId};
use spivot_llvm::metadata::Kind;

use self::types::Counterparts;
use super::settings::Settings;
use super::spaces::Spaces;
use crate::manager::Unit;

struct Relocation<'r> {
    module: &'r mut Module,
    spaces: &'r Spaces,
    types: Table<TypeId, Counterparts>,
    old_constants: Constants,
    constants: Table<ConstantId, ConstantId>,
    /// The function that stands for each, and the signature that it had.
    functions: Table<FunctionId, (FunctionId, TypeId)>,
}

pub fn run(unit: &mut Unit, settings: &Settings) -> Result<()> {
    let module = unit.module_mut();
    let spaces = &match settings.gpu {
        Some(gpu) => Spaces::of_target(gpu, module, settings)?,
        None => Spaces::of_options(module, settings)?,
    };
    let types = types::counterparts(&mut module.types, spaces)?;
    let old_constants = std::mem::take(&mut module.constants);
    let (constants, functions) = Default::default();
    let mut relocation = Relocation { module, spaces, types, old_constants, constants, functions };
    relocation.variables();
    let old_parameters = relocation.declarations();
    relocation.constants();
    relocation.initializers();
    relocation.attributes();
    relocation.metadata();
    for (function, parameters) in relocation.module.functions.handles().zip(old_parameters) {
        relocation.body(function, &parameters);
    }
    super::structors::relist(relocation.module, |_, function| function);
    Ok(())
}

impl Relocation<'_> {
    fn variables(&mut self) {
        for variable in self.module.variables.items_mut() {
            (variable.space, variable.ty) = (self.spaces.of_variable(variable), self.types[variable.ty].stored);
        }
    }

    fn initializers(&mut self) {
        for id in self.module.variables.handles() {
            let (ty, old) = (self.module.variables[id].ty, self.module.variables[id].initializer);
            self.module.variables[id].initializer = old.map(|old| self.constant_as(self.constants[old], ty));
        }
        for alias in &mut self.module.aliases {
            (alias.ty, alias.target) = (self.types[alias.ty].stored, self.constants[alias.target]);
        }
    }

    fn attributes(&mut self) {
        let attribute = |attribute: &Attribute| match *attribute {
            Attribute::Type(kind, ty) => Attribute::Type(kind, self.types[ty].stored),
            ref other => other.clone(),
        };
        for set in self.module.attributes.items_mut().iter_mut().flat_map(|list| &mut list.parameters) {
            *set = set.all().iter().map(attribute).collect::<AttributeSet>();
        }
    }

    fn metadata(&mut self) {
        for id in self.module.metadata.ids() {
            let node = &mut self.module.metadata[id];
            match node.kind {
                Kind::Constant => node.number = self.constants[ConstantId(node.number)].0,
                // A GPU's debugger has numbers of its own, and takes a pointer without one as generic.
                Kind::DerivedType if self.spaces.is_for_gpu() => node.number = 0,
                _ => {}
            }
        }
    }
}
