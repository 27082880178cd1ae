//! All of SPIR-V's pointers have the width that the triple says. A data layout that gives them another can be overruled
//! only in a module that cannot tell: one that keeps no pointer in memory, and makes no number of one.

use spivot_common::{Error, Result};
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{Cast, ConstantKind, Instruction, Module, Opcode, Operation, TypeId, TypeKind, Value};

use crate::manager::locate;

/// Gives an address space whose pointers the module has, and the data layout gives another width.
pub fn other_space(module: &Module, bits: u32) -> Option<u32> {
    let types = &module.types;
    types.all().handles().filter_map(|ty| types.space(ty)).find(|&space| types.layout().pointer(space).bits != bits)
}

/// Refuses a module with pointers that the data layout makes more than plain addresses.
pub fn check_plain(module: &Module) -> Result<()> {
    let types = &module.types;
    for space in types.all().handles().filter_map(|ty| types.space(ty)) {
        let oddity = match types.layout().pointer(space) {
            pointers if pointers.is_null_all_ones => "a null pointer with all bits set".to_owned(),
            pointers if pointers.index_bits != pointers.bits => {
                format!("pointers of {} bits with indexes of {}", pointers.bits, pointers.index_bits)
            }
            _ => continue,
        };
        let message = format!("the data layout gives address space {space} {oddity}, which SPIR-V cannot express");
        return Err(Error::unsupported(message).with_help("compile with the target's own data layout"));
    }
    Ok(())
}

pub fn check_unobserved(module: &Module, space: u32, bits: u32) -> Result<()> {
    let (types, layout) = (&module.types, module.types.layout());
    // Nothing has relied on a layout that the module does not state.
    if layout.text.is_empty() {
        return Ok(());
    }
    let mut holds_pointer = Table::<TypeId, bool>::default();
    for ty in types.all().items() {
        holds_pointer.push(match ty.kind {
            TypeKind::Pointer(space) => layout.pointer(space).bits != bits,
            TypeKind::Function { .. } | TypeKind::Target(_) => false,
            ref kind => kind.parts().any(|part| holds_pointer[part]),
        });
    }
    let tells = |instruction: &Instruction, type_of: &dyn Fn(Value) -> TypeId| match instruction.operation() {
        Operation::Alloca { content: ty, .. } | Operation::ElementPointer { source: ty, .. } => holds_pointer[ty],
        Operation::Store { value, .. } | Operation::Cast { cast: Cast::PtrToInt, value } => {
            holds_pointer[type_of(value)]
        }
        _ => {
            let reads = matches!(
                instruction.opcode,
                Opcode::Load(_) | Opcode::CompareExchange { .. } | Opcode::ReadModifyWrite(..)
            );
            (reads || instruction.opcode == Opcode::Cast(Cast::IntToPtr)) && holds_pointer[instruction.ty]
        }
    };
    let (own, triple) = (layout.pointer(space).bits, &module.triple);
    let message = format!(
        "the data layout gives pointers into address space {space} {own} bits, and the triple `{triple}` gives them {bits}"
    );
    let refusal = Error::unsupported(message).with_help("compile with the target's own data layout");
    for function in module.functions.items() {
        if let Some(found) = function.body.all().iter().find(|it| tells(it, &|value| module.type_in(function, value))) {
            return Err(locate(refusal, module, function, found.location));
        }
    }
    let type_of = |value: Value| value.constant().map_or(TypeId::VOID, |constant| module.constants[constant].ty);
    let is_in_constant =
        module.constants.iter().any(|(_, it)| matches!(&it.kind, ConstantKind::Expression(it) if tells(it, &type_of)));
    if is_in_constant || module.variables.items().iter().any(|it| holds_pointer[it.ty] && !it.is_compiler_data()) {
        return Err(refusal);
    }
    Ok(())
}
