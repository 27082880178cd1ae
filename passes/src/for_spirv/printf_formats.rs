//! Drivers parse a `printf` format as they compile, so a call that chooses among literals becomes one call for each.
//!
//! ```text
//! %format = select i1 %c, ptr @yes, ptr @no        br i1 (%format == @yes), label %a, label %b
//! call i32 @printf(ptr %format)               =>   a: call i32 @printf(ptr @yes)
//!                                                  b: call i32 @printf(ptr @no)
//! ```
//!
//! A function that gets its format from its callers is inlined into them first.

use spivot_common::{Result, mangle};
use spivot_llvm::builder::Builder;
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{
    Cast, ConstantKind, Function, FunctionId, Global, InstId, IntPredicate, Linkage, Module, TypeId, Value,
};

use super::settings::Settings;
use crate::link::drop_unreachable;
use crate::manager::Unit;
use crate::simplify::{inline, promote_pointers};

/// Each literal repeats the call.
const MAX_LITERALS: usize = 256;
/// A format may pass down through so many functions.
const MAX_DEPTH: usize = 8;

fn is_printf(function: &Function) -> bool {
    function.is_declaration()
        && str::from_utf8(&function.name)
            .is_ok_and(|name| matches!(mangle::identifier(name), "printf" | "__spirv_ocl_printf"))
}

/// Gives each call whose format is no literal as it stands, with that format.
fn open_calls<'a>(module: &'a Module, function: &'a Function) -> impl Iterator<Item = (InstId, Value)> + 'a {
    function.body.iter().filter_map(|(id, instruction)| {
        let &format = instruction.as_call()?.arguments.first()?;
        let (base, offset) = module.base_of(&function.body, format);
        let is_open = format.constant().is_none() && (base.constant().is_none() || offset != Some(0));
        (is_open && is_printf(&module.functions[module.called_by(instruction)?])).then_some((id, format))
    })
}

fn functions_with_open_calls(unit: &Unit) -> Vec<FunctionId> {
    let module = unit.module();
    let mut functions = unit.survey().callers_of(module, is_printf);
    functions.retain(|&id| open_calls(module, &module.functions[id]).next().is_some());
    functions
}

pub fn run(unit: &mut Unit, _: &Settings) -> Result<()> {
    let mut functions = functions_with_open_calls(unit);
    for _ in 0..MAX_DEPTH {
        promote_pointers(unit, &functions);
        let (module, survey) = (unit.module(), unit.survey());
        let mut is_wrapper = Table::filled(false, module.functions.len());
        for &id in functions.iter().filter(|&&id| !survey.calls.callers[id].is_empty()) {
            let function = &module.functions[id];
            let is_given = |(_, format)| matches!(module.base_of(&function.body, format).0, Value::Parameter(_));
            is_wrapper[id] = !function.is_kernel() && open_calls(module, function).any(is_given);
        }
        if !is_wrapper.items().contains(&true) {
            break;
        }
        inline(unit, &is_wrapper, "brings each format to its `printf`")?;
        // No driver could build the function as it stands, for this module or for another.
        for id in is_wrapper.handles().filter(|&id| is_wrapper[id]) {
            unit.adjust().set_linkage(Global::Function(id), Linkage::Internal);
        }
        drop_unreachable(unit.module_mut())?;
        functions = functions_with_open_calls(unit);
    }
    let module = unit.module();
    let mut choices = Vec::new();
    for id in functions {
        let function = &module.functions[id];
        let calls =
            open_calls(module, function).filter_map(|(call, format)| Some((call, literals(module, function, format)?)));
        choices.push((id, calls.collect::<Vec<_>>()));
    }
    choices.retain(|(_, calls)| !calls.is_empty());
    if choices.is_empty() {
        return Ok(());
    }
    unit.edit(|b| {
        for (function, calls) in choices {
            b.edit(function, |_| calls.iter().rev().try_for_each(|(call, literals)| repeat_call(b, *call, literals)))?;
        }
        Ok(())
    })
}

/// Gives the literals that a format is chosen among, or `None` if it may be anything else.
fn literals(module: &Module, function: &Function, format: Value) -> Option<Vec<Value>> {
    let mut found = Vec::new();
    for origin in module.constant_origins(&function.body, format, 2 * MAX_LITERALS)? {
        let (base, offset) = module.base_of(&function.body, origin.into());
        let &ConstantKind::Variable(variable) = module.constant(base)? else { return None };
        if offset != Some(0) || !module.variables[variable].is_constant || module.c_string(base).is_none() {
            return None;
        }
        found.push(origin.into());
    }
    (1..=MAX_LITERALS).contains(&found.len()).then_some(found)
}

fn repeat_call(b: &Builder, id: InstId, literals: &[Value]) -> Result<()> {
    let mut call = b.instruction_at(id);
    let (format, join, mut results) = (call.arguments_mut()[0], b.split_before(id)?, Vec::new());
    for (index, &literal) in literals.iter().enumerate() {
        let (here, ty) = (b.position(), b.type_of(format));
        b.move_outside();
        let literal = if b.type_of(literal) == ty { literal } else { b.cast(Cast::AddrSpaceCast, literal, ty)? };
        call.arguments_mut()[0] = literal;
        b.move_to(here);
        let next = (index + 1 < literals.len()).then(|| b.append_block()).transpose()?;
        if let Some(next) = next {
            let own = b.append_block()?;
            b.branch_if(b.binary(IntPredicate::Eq, format, literal)?, own, next)?;
            b.move_to_end(own);
        }
        let result = b.add(call.opcode, call.ty, &call.operands)?;
        results.push((result, b.block().expect("the cursor is in a block")));
        b.branch(join)?;
        if let Some(next) = next {
            b.move_to_end(next);
        }
    }
    b.move_before(id);
    if call.ty == TypeId::VOID {
        b.erase(id);
        return Ok(());
    }
    let result = b.phi(call.ty)?;
    for (value, block) in results {
        b.add_incoming(result, value, block)?;
    }
    b.replace(id, result);
    Ok(())
}
