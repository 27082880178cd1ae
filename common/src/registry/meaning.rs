//! What the name of a declared function or variable stands for.

use spivot_llvm::ir::{ConstantKind, Function, Module, VariableId};

use super::minifloat::Conversion;
use super::motion::Estimation;
use super::tiles::Tile;
use super::{Friendly, Name, Variable, is_opencl_name};
use crate::mangle;
use crate::spirv::BuiltIn;

#[derive(Clone, Copy)]
pub enum Meaning {
    OpenCl,
    WorkItem(BuiltIn),
    Friendly(Friendly),
    Minifloat(Conversion),
    Estimation(Estimation),
    Tile(Tile),
}

impl Meaning {
    /// Gives `None` for a definition, and for a declaration that has no builtin's name.
    pub fn of(function: &Function) -> Option<Self> {
        let identifier =
            Name::of(str::from_utf8(&function.name).ok().filter(|_| function.is_declaration())?).identifier;
        (Friendly::of(identifier).map(Self::Friendly))
            .or_else(|| Variable::named(identifier).map(|variable| Self::WorkItem(variable.builtin)))
            .or_else(|| Conversion::named(identifier).map(Self::Minifloat))
            .or_else(|| Tile::named(identifier).map(Self::Tile))
            .or_else(|| Estimation::of(identifier, function.parameters.len()).map(Self::Estimation))
            .or_else(|| is_opencl_name(identifier).then_some(Self::OpenCl))
    }
}

/// Gives the builtin variable that a variable of this name stands for.
pub fn builtin_of(module: &Module, variable: VariableId) -> Option<BuiltIn> {
    let variable = &module.variables[variable];
    let has_content = |&content: &_| !matches!(module.constants[content].kind, ConstantKind::Undefined { .. });
    match Friendly::of(mangle::identifier(str::from_utf8(&variable.name).ok()?))? {
        Friendly::Variable(builtin, None) if variable.initializer.filter(has_content).is_none() => Some(builtin),
        _ => None,
    }
}
