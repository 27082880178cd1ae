//! What a global variable needs so that a driver neither folds it nor lets an access leave it.

use spivot_common::conventions::space;
use spivot_llvm::ir::{self, ConstantKind, Linkage, Module, Opcode, Ordering, Struct, TypeId, TypeKind, VariableId};

use crate::survey::Survey;

/// SPIR-V's narrowest atomic access.
const WORD_BYTES: u64 = 4;

/// The host writes such a variable after the module is built, and finds it by its name.
pub fn expose_to_host(module: &mut Module) {
    for variable in module.variables.items_mut().iter_mut().filter(|variable| variable.is_externally_initialized) {
        variable.is_constant = false;
        if variable.linkage.is_local() {
            variable.linkage = Linkage::External;
        }
    }
}

/// A narrow atomic is emulated on the word around it, so each variable that one may touch gets whole words.
pub fn pad_for_narrow_atomics(module: &mut Module, survey: &Survey) {
    let bits = |ty| module.types.scalar_bits(ty).saturating_mul(module.types.lanes(ty).unwrap_or(1));
    let is_narrow = |ty| matches!(bits(ty), 8 | 16);
    let is_narrow_builtin = |callee: &ir::Function| {
        let mut types = callee.parameters.iter().map(|parameter| parameter.ty).chain([callee.result]);
        callee.is_declaration() && types.any(is_narrow) && ir::display(&callee.name).contains("tom")
    };
    let (mut touched, mut may_touch_any) = (Vec::new(), false);
    for &id in survey.with_atomics.iter().chain(&survey.callers_of(module, is_narrow_builtin)) {
        let function = &module.functions[id];
        for instruction in &function.body.instructions {
            let is_narrow_at = |index: usize| is_narrow(module.type_in(function, instruction.operands[index]));
            let pointer = match (instruction.opcode, &instruction.operands[..]) {
                (Opcode::Load(access) | Opcode::Store(access), _) if access.ordering == Ordering::NotAtomic => continue,
                (Opcode::Load(_), &[pointer]) if is_narrow(instruction.ty) => pointer,
                (Opcode::Store(_), &[_, pointer]) if is_narrow_at(0) => pointer,
                (Opcode::CompareExchange { .. } | Opcode::ReadModifyWrite(..), &[pointer, ..]) if is_narrow_at(1) => {
                    pointer
                }
                (Opcode::Call { .. }, &[callee, pointer, ..])
                    if module
                        .direct_callee(callee)
                        .is_some_and(|callee| is_narrow_builtin(&module.functions[callee])) =>
                {
                    pointer
                }
                _ => continue,
            };
            let base = module.base_of(&function.body, pointer).0;
            match (base, module.constant(base)) {
                (_, Some(&ConstantKind::Variable(variable))) => touched.push(variable),
                (ir::Value::Parameter(_), _) if function.is_kernel() && survey.callers[id].is_empty() => {}
                _ => may_touch_any = true,
            }
        }
    }
    touched.extend(module.variables.handles().filter(|_| may_touch_any));
    touched.into_iter().for_each(|variable| pad(module, variable));
}

fn pad(module: &mut Module, id: VariableId) {
    let variable = &module.variables[id];
    let is_writable =
        !variable.is_constant && variable.space != space::CONSTANT && variable.linkage != Linkage::Appending;
    let ir::Type { size, alignment, .. } = module.types[variable.ty];
    let Some(content) = variable.initializer.filter(|_| is_writable && size != 0) else { return };
    let (ty, missing) = (variable.ty, size.next_multiple_of(WORD_BYTES) - size);
    module.variables[id].alignment = variable.alignment.max(alignment).max(WORD_BYTES);
    if missing == 0 {
        return;
    }
    let padding = module.types.intern(TypeKind::Array(TypeId::I8, missing));
    let padded = module.types.intern(TypeKind::Struct(Struct { members: [ty, padding].into(), ..Struct::default() }));
    // An undefined variable must stay so, since local memory has no initializer.
    let filling = match module.constants[content].kind.clone() {
        undefined @ ConstantKind::Undefined { .. } => module.constants.intern(padding, undefined),
        _ => module.constants.null(&module.types, padding),
    };
    module.variables[id].initializer = module.constants.aggregate(&module.types, padded, &[content, filling]);
    module.variables[id].ty = padded;
}
