//! Moves variables to their new spaces, and gives the constants that are made of their addresses the types to match.

use spivot_common::Result;
use spivot_common::conventions::space;
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{self, Cast, ConstantId, ConstantKind, Instruction, Module, Opcode, Struct, TypeKind, Value};

use super::flow::Flow;
use super::pointer::only;

/// What each constant of the old module is in the new one. `None` for one that has no form there.
pub type Moved = Table<ConstantId, Option<ConstantId>>;

pub fn move_variables(old: &Module, new: &mut Module, flow: &Flow) -> Result<Moved> {
    let rules = flow.rules;
    for (id, variable) in old.variables.iter() {
        let space = rules.choose(variable.space, rules.spaces_of_variable(old, id));
        new.variables[id].space = space.unwrap_or(variable.space);
    }
    let mut moved = Moved::default();
    for (id, constant) in old.constants.iter() {
        let is_cast =
            matches!(&constant.kind, ConstantKind::Expression(it) if it.opcode == Opcode::Cast(Cast::AddrSpaceCast));
        let counterpart = match &constant.kind {
            &ConstantKind::Variable(variable) => Some(new.variable_address(variable)),
            _ if is_cast && flow.constants[id].spaces == 0 && !rules.has_generic() => {
                Some(new.constants.null(&new.types, constant.ty))
            }
            kind if !is_cast && kind.parts().all(|part| moved[part] == Some(part)) => Some(id),
            ConstantKind::Expression(expression) => {
                let space = old.types.space(constant.ty).map(|it| rules.choose(it, flow.constants[id].spaces));
                space
                    .map_or(Some(None), |chosen| chosen.map(Some))
                    .and_then(|it| moved_expression(new, &moved, expression, it))
            }
            kind => {
                kind.parts().map(|part| moved[part]).collect::<Option<Vec<_>>>().and_then(|it| aggregate(new, id, &it))
            }
        };
        moved.push(counterpart);
    }
    for (id, variable) in old.variables.iter().filter(|(_, variable)| !variable.is_compiler_data()) {
        let Some(content) = variable.initializer else { continue };
        let content = moved[content].ok_or_else(|| {
            let what = format!("the initializer of `{}`, which points into {{}} memory,", ir::display(&variable.name));
            rules.refusal(&what, variable.space, only(space::CONSTANT))
        })?;
        (new.variables[id].ty, new.variables[id].initializer) = (new.constants[content].ty, Some(content));
    }
    Ok(moved)
}

/// `space` is that of the result, if it is a pointer.
fn moved_expression(new: &mut Module, moved: &Moved, old: &Instruction, space: Option<u32>) -> Option<ConstantId> {
    let mut expression = old.clone();
    for operand in &mut expression.operands {
        if let Value::Constant(constant) = operand {
            *constant = moved[*constant]?;
        }
    }
    expression.ty = space.map_or(old.ty, |space| new.types.intern(TypeKind::Pointer(space)));
    let first = expression.operands[0].constant()?;
    match old.opcode {
        Opcode::Cast(Cast::AddrSpaceCast | Cast::BitCast) if new.constants[first].ty == expression.ty => Some(first),
        Opcode::ElementPointer { .. } if new.constants[first].ty != expression.ty => None,
        Opcode::Cast(_) | Opcode::ElementPointer { .. } | Opcode::Int(_) => {
            Some(new.constants.intern(expression.ty, ConstantKind::Expression(Box::new(expression))))
        }
        _ => None,
    }
}

/// An aggregate of the same layout. An array whose members have come to differ in type becomes a struct.
pub fn aggregate(new: &mut Module, old: ConstantId, members: &[ConstantId]) -> Option<ConstantId> {
    let (ty, types): (_, Box<[_]>) = (new.constants[old].ty, members.iter().map(|&it| new.constants[it].ty).collect());
    let kind = match new.types.kind(ty) {
        kind if (0..).zip(&types).all(|(index, &member)| new.types.member(ty, index).0 == member) => kind.clone(),
        &TypeKind::Array(_, length) if types.iter().all(|&member| member == types[0]) => {
            TypeKind::Array(types[0], length)
        }
        TypeKind::Array(..) => TypeKind::Struct(Struct { members: types, ..Struct::default() }),
        TypeKind::Struct(old) => TypeKind::Struct(Struct { members: types, packed: old.packed, ..Struct::default() }),
        _ => return None,
    };
    let ty = new.types.intern(kind);
    new.constants.aggregate(&new.types, ty, members)
}
