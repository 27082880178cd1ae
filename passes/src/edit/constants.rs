//! Replaces constants inside the constants that are made of them.

use spivot_llvm::handle::Table;
use spivot_llvm::ir::{ConstantId, ConstantKind, Module, Value};

/// Gives the members of a struct, an array or a vector that is spelled out, and none for any other constant.
pub fn members(module: &Module, constant: ConstantId) -> &[ConstantId] {
    match &module.constants[constant].kind {
        ConstantKind::Aggregate(members) => members,
        _ => &[],
    }
}

/// Gives the counterpart of each constant. It is what `replacement` gives, which must have the same type, or else the
/// same constant made of the counterparts of its parts. The caller puts the counterparts where it wants them.
pub fn replace_constants(
    module: &mut Module,
    mut replacement: impl FnMut(&mut Module, ConstantId) -> Option<ConstantId>,
) -> Table<ConstantId, ConstantId> {
    let mut counterparts = Table::<ConstantId, ConstantId>::default();
    for old in (0..module.constants.len() as u32).map(ConstantId) {
        let new = replacement(module, old).unwrap_or_else(|| rebuilt(module, old, &counterparts));
        counterparts.push(new);
    }
    counterparts
}

/// Puts the counterparts in all instructions and initializers.
pub fn apply_counterparts(module: &mut Module, counterparts: &Table<ConstantId, ConstantId>) {
    for variable in module.variables.items_mut() {
        variable.initializer = variable.initializer.map(|content| counterparts[content]);
    }
    for instruction in module.functions.items_mut().iter_mut().flat_map(|function| function.body.all_mut()) {
        for operand in &mut instruction.operands {
            if let Value::Constant(constant) = operand {
                *constant = counterparts[*constant];
            }
        }
    }
}

fn rebuilt(module: &mut Module, old: ConstantId, counterparts: &Table<ConstantId, ConstantId>) -> ConstantId {
    let constant = &module.constants[old];
    if constant.kind.parts().all(|part| counterparts[part] == part) {
        return old;
    }
    let (ty, mut kind) = (constant.ty, constant.kind.clone());
    if let ConstantKind::Expression(expression) = &mut kind {
        for operand in &mut expression.operands {
            if let Value::Constant(part) = operand {
                *part = counterparts[*part];
            }
        }
        return module.constants.intern(ty, kind);
    }
    let members: Vec<_> = kind.parts().map(|part| counterparts[part]).collect();
    module.constants.aggregate(&module.types, ty, &members).expect("each member keeps its type")
}
