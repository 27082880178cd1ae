//! A narrow atomic is emulated on the word around it, so each variable that one may touch gets whole words.
//!
//! ```text
//! @flag = addrspace(1) global i8 0   =>   @flag = addrspace(1) global { i8, [3 x i8] } zeroinitializer, align 4
//! ```

use spivot_common::Result;
use spivot_common::conventions::space;
use spivot_llvm::ir::{self, ConstantKind, Linkage, Module, Operation, Ordering, Struct, TypeId, TypeKind, VariableId};

use super::settings::Settings;
use crate::manager::{Has, Survey, Unit};

/// SPIR-V's narrowest atomic access.
const WORD_BYTES: u64 = 4;

pub fn run(unit: &mut Unit, _: &Settings) -> Result<()> {
    if unit.module().variables.is_empty() {
        return Ok(());
    }
    for variable in touched_variables(unit.module(), &unit.survey()) {
        pad(unit.adjust(), variable);
    }
    Ok(())
}

fn touched_variables(module: &Module, survey: &Survey) -> Vec<VariableId> {
    let bits = |ty| module.types.scalar_bits(ty).saturating_mul(module.types.lanes(ty).unwrap_or(1));
    let is_narrow = |ty| matches!(bits(ty), 8 | 16);
    let is_narrow_builtin = |callee: &ir::Function| {
        let mut types = callee.parameters.iter().map(|parameter| parameter.ty).chain([callee.result]);
        callee.is_declaration() && types.any(is_narrow) && ir::display(&callee.name).contains("tom")
    };
    let mut touched = Vec::new();
    for id in survey.with(Has::ATOMIC).into_iter().chain(survey.callers_of(module, is_narrow_builtin)) {
        let function = &module.functions[id];
        for instruction in function.body.all() {
            let has_narrow = |value| is_narrow(module.type_in(function, value));
            let pointer = match instruction.operation() {
                Operation::Load { access, .. } | Operation::Store { access, .. }
                    if access.ordering == Ordering::NotAtomic =>
                {
                    continue;
                }
                Operation::Load { pointer, .. } if is_narrow(instruction.ty) => pointer,
                Operation::Store { pointer, value, .. }
                | Operation::ReadModifyWrite { pointer, value, .. }
                | Operation::CompareExchange { pointer, desired: value, .. }
                    if has_narrow(value) =>
                {
                    pointer
                }
                Operation::Call(ir::Call { callee, arguments: &[pointer, ..], .. })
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
                (ir::Value::Parameter(_), _) if function.is_kernel() && survey.calls.callers[id].is_empty() => {}
                _ => return module.variables.handles().collect(),
            }
        }
    }
    touched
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
