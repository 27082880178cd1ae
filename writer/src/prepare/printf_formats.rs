//! Drivers parse a `printf` format as they compile, so a call that chooses among literals becomes one call for each.

use spivot_common::{Result, mangle};
use spivot_llvm::build::Builder;
use spivot_llvm::ir::{self, Cast, ConstantKind, Function, FunctionId, IntPredicate, Module, Opcode, TypeId, Value};

use super::origins::{Origin, Origins};
use crate::survey::Survey;

/// Each literal repeats the call.
const MAX_LITERALS: usize = 256;

fn is_printf(function: &Function) -> bool {
    function.is_declaration()
        && str::from_utf8(&function.name)
            .is_ok_and(|name| matches!(mangle::identifier(name), "printf" | "__spirv_ocl_printf"))
}

/// The position of each call that chooses its format, with the literals that it chooses among.
fn choices(module: &Module, function: &Function) -> Vec<(u32, Vec<Value>)> {
    let mut origins = None;
    let literal = |origin| {
        let Origin::Constant(constant) = origin else { return None };
        let (base, offset) = module.base_of(&function.body, Value::Constant(constant));
        let &ConstantKind::Variable(variable) = module.constant(base)? else { return None };
        let is_literal = offset == Some(0) && module.variables[variable].is_constant && module.c_string(base).is_some();
        is_literal.then_some(Value::Constant(constant))
    };
    let chosen = |(position, call): (u32, &ir::Instruction)| {
        let (Opcode::Call { .. }, &[callee, format @ Value::Instruction(_), ..]) = (call.opcode, &call.operands[..])
        else {
            return None;
        };
        module.direct_callee(callee).filter(|&callee| is_printf(&module.functions[callee]))?;
        let (base, offset) = module.base_of(&function.body, format);
        if base.constant().is_some() && offset == Some(0) {
            return None;
        }
        let origins = origins.get_or_insert_with(|| Origins::new(module, function)).of(format);
        let literals: Vec<_> = origins.into_iter().map(literal).collect::<Option<_>>()?;
        (1..=MAX_LITERALS).contains(&literals.len()).then_some((position, literals))
    };
    (0..).zip(&function.body.instructions).filter_map(chosen).collect()
}

pub fn functions_to_change(module: &Module, survey: &Survey) -> Vec<FunctionId> {
    let mut callers = survey.callers_of(module, is_printf);
    callers.retain(|&id| !choices(module, &module.functions[id]).is_empty());
    callers
}

pub fn rewrite(b: &Builder, survey: &Survey) -> Result<()> {
    let functions = functions_to_change(&b.module(), survey);
    functions.into_iter().try_for_each(|function| {
        let choices = choices(&b.module(), &b.module().functions[function]);
        b.edit(function, |_| {
            choices.iter().rev().try_for_each(|(position, literals)| repeat_call(b, *position, literals))
        })
    })
}

fn repeat_call(b: &Builder, position: u32, literals: &[Value]) -> Result<()> {
    let mut call = b.instruction_at(position);
    let (format, join, mut results) = (call.operands[1], b.split_before(position)?, Vec::new());
    for (index, &literal) in literals.iter().enumerate() {
        let (here, ty) = (b.position(), b.type_of(format));
        b.move_outside();
        call.operands[1] = if b.type_of(literal) == ty { literal } else { b.cast(Cast::AddrSpaceCast, literal, ty)? };
        b.move_to(here);
        let next = (index + 1 < literals.len()).then(|| b.append_block()).transpose()?;
        if let Some(next) = next {
            let own = b.append_block()?;
            b.branch_if(b.binary(IntPredicate::Eq, format, call.operands[1])?, own, next)?;
            b.move_to_end(own);
        }
        results.extend(Some(b.add(call.opcode, call.ty, &call.operands)?).zip(b.block()));
        b.branch(join)?;
        next.into_iter().for_each(|next| b.move_to_end(next));
    }
    b.move_before(position);
    if call.ty == TypeId::VOID {
        b.erase(position);
        return Ok(());
    }
    let result = b.phi(call.ty)?;
    results.into_iter().try_for_each(|(value, block)| b.add_incoming(result, value, block))?;
    b.replace(position, result);
    Ok(())
}
