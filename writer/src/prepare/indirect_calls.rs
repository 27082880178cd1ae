//! Function pointers without SPV_INTEL_function_pointers.
//!
//! A function's address becomes a number, and an indirect call becomes a `switch` over the functions that it may mean.
//! That holds only within one module, so a call whose pointer shows signs of coming from another one is left as it is,
//! and lowering refuses it.

use rustc_hash::{FxHashMap, FxHashSet};
use spivot_common::Result;
use spivot_common::target::Extension;
use spivot_llvm::build::Builder;
use spivot_llvm::ir::{
    self, Cast, ConstantId, ConstantKind, Function, FunctionId, Instruction, Linkage, Module, Opcode, TypeId, Value,
};

use super::addresses::{Taken, data_operands};
use super::functions::is_drivers_name;
use super::origins::{Origin, Origins};
use super::outline::{add_internal_function, forward};
use crate::Options;
use crate::survey::Survey;

/// What a C++ compiler puts in the place of a virtual function that no valid program calls.
const PLACEHOLDERS: [&[u8]; 2] = [b"__cxa_pure_virtual", b"__cxa_deleted_virtual"];

/// Of the imports that a device library defines, and that call nothing back: `operator new` and `delete` too.
const LIBRARY_PREFIXES: [&[u8]; 5] = [b"llvm.", b"__", b"_Zn", b"_Zd", b"free"];

/// It is not null, and is aligned as code is: C++ marks a pointer to a virtual member in the lowest bit.
fn number_of(function: FunctionId) -> u32 {
    16 * (function.0 + 1)
}

fn is_programs_own(variable: &ir::Variable) -> bool {
    variable.linkage != Linkage::Appending && !variable.is_compiler_data()
}

pub fn has_work(module: &Module, survey: &Survey, options: &Options) -> bool {
    let holds_address = |variable: &ir::Variable| {
        is_programs_own(variable) && variable.initializer.is_some_and(|content| survey.holds_address[content])
    };
    (!survey.taking_addresses.is_empty() || module.variables.items().iter().any(holds_address))
        && !options.target.allows(Extension::SPV_INTEL_function_pointers)
}

pub fn rewrite(b: &Builder, survey: &Survey) -> Result<()> {
    let taken = Taken::of(&b.module());
    let calls: Vec<_> = survey.calling_indirectly.iter().map(|&id| (id, resolve(&b.module(), id, &taken))).collect();
    let called = calls.iter().flat_map(|(_, calls)| calls).flat_map(|call| call.callees.iter().copied()).collect();
    let kept = addresses_to_keep(&b.module(), survey, &taken, &called);
    number_addresses(b, survey, &kept)?;
    let mut dispatchers: FxHashMap<(Vec<TypeId>, Vec<FunctionId>), FunctionId> = FxHashMap::default();
    for (function, calls) in calls {
        let mut redirected = Vec::new();
        for Call { position, types, callees } in calls {
            let key = (types, callees);
            let known = dispatchers.get(&key).copied();
            let dispatcher = known.map_or_else(|| add_dispatcher(b, &key.0, &key.1), Ok)?;
            dispatchers.insert(key, dispatcher);
            redirected.push((position, dispatcher));
        }
        b.edit(function, |_| {
            redirected.into_iter().try_for_each(|(position, dispatcher)| -> Result<()> {
                let operands = b.instruction_at(position).operands;
                b.move_before(position);
                // A driver may keep the address space of a generic pointer in its upper bits.
                let number = b.cast(Cast::PtrToInt, operands[0], TypeId::I32)?;
                b.redirect(position, dispatcher, &[&operands[1..], &[number]].concat());
                Ok(())
            })
        })?;
    }
    Ok(())
}

struct Call {
    position: u32,
    /// The type of the result, then that of each argument.
    types: Vec<TypeId>,
    callees: Vec<FunctionId>,
}

/// The indirect calls of a function whose callees the module holds.
fn resolve(module: &Module, id: FunctionId, taken: &Taken) -> Vec<Call> {
    let function = &module.functions[id];
    let origins = Origins::new(module, function);
    let resolved = |(position, call): (u32, &Instruction)| {
        if !matches!(call.opcode, Opcode::Call { .. }) || module.direct_callee(call.operands[0]).is_some() {
            return None;
        }
        let mut callees = Vec::new();
        for origin in origins.of(call.operands[0]) {
            match origin {
                Origin::Foreign => return None,
                Origin::Slot(_) | Origin::Unknown if taken.has_foreign_table => return None,
                Origin::Constant(constant) => match module.constants[constant].kind {
                    ConstantKind::Expression(_) if module.direct_callee(Value::Constant(constant)).is_none() => {
                        callees.extend(&taken.functions);
                    }
                    _ => callees.extend(module.direct_callee(Value::Constant(constant))),
                },
                Origin::Slot(offset) => {
                    let may_be_there =
                        |callee: &&_| taken.slots.get(*callee).is_none_or(|slots| slots.contains(&offset));
                    callees.extend(taken.functions.iter().filter(may_be_there));
                }
                Origin::Unknown => callees.extend(&taken.functions),
            }
        }
        let arguments = call.operands[1..].iter().map(|&argument| module.type_in(function, argument));
        let types: Vec<_> = [call.ty].into_iter().chain(arguments).collect();
        callees.retain(|&callee| fits(module, &module.functions[callee], &types));
        callees.sort_unstable();
        callees.dedup();
        (!callees.is_empty()).then_some(Call { position, types, callees })
    };
    (0..).zip(&function.body.instructions).filter_map(resolved).collect()
}

/// C lets a call through a pointer without a prototype, or one that drops the result, differ a little from its callee.
fn fits(module: &Module, callee: &Function, types: &[TypeId]) -> bool {
    let Some((result, parameters, is_variadic)) = module.types.signature(callee.signature) else { return false };
    let takes = if is_variadic { types[1..].starts_with(parameters) } else { types[1..] == *parameters };
    takes && (types[0] == result || types[0] == TypeId::VOID) && callee.is_defined
}

/// A function that takes the arguments and then the number of the callee.
fn add_dispatcher(b: &Builder, types: &[TypeId], callees: &[FunctionId]) -> Result<FunctionId> {
    let (result, arguments) = (types[0], &types[1..]);
    let signature = b.function_type(result, arguments, false)?;
    let own_signature = b.function_type(result, &[arguments, &[TypeId::I32]].concat(), false)?;
    let dispatcher = add_internal_function(b, b"indirect_call", own_signature)?;
    b.edit(dispatcher, |_| {
        let (entry, mut cases) = (b.append_block()?, Vec::new());
        for &callee in callees {
            let block = b.append_block()?;
            b.move_to_end(block);
            forward(b, signature, callee, arguments.len())?;
            cases.push((b.const_i32(number_of(callee)), block));
        }
        b.move_to_end(entry);
        // To call anything else is undefined, so the last callee needs no test.
        match cases.pop() {
            Some((_, only)) if cases.is_empty() => b.branch(only),
            Some((_, last)) => b.switch(Value::Parameter(arguments.len() as u32), last, &cases),
            None => b.unreachable(),
        }?;
        Ok(dispatcher)
    })
}

/// Replaces addresses in instructions and initializers.
fn number_addresses(b: &Builder, survey: &Survey, kept: &FxHashSet<FunctionId>) -> Result<()> {
    let mut numbered: FxHashMap<ConstantId, ConstantId> = FxHashMap::default();
    b.move_outside();
    for old in survey.holds_address.handles().filter(|&constant| survey.holds_address[constant]) {
        let ir::Constant { ty, mut kind, .. } = b.module().constants[old].clone();
        let (base, offset) = b.module().base_of(&ir::Body::default(), Value::Constant(old));
        let new = match b.function_of(base).filter(|_| offset == Some(0) && b.module().types.space(ty).is_some()) {
            Some(function) if kept.contains(&function) => continue,
            // A cast of the number to another address space could change it, so each space gets the number itself.
            Some(function) => {
                let size = b.module().types.pointer_bits;
                let number = b.const_bits(b.int_type(size)?, number_of(function).into())?;
                b.cast(Cast::IntToPtr, number, ty)?.constant().unwrap_or(old)
            }
            None => {
                let replace = |part: &mut ConstantId| *part = numbered.get(part).copied().unwrap_or(*part);
                match &mut kind {
                    ConstantKind::Aggregate(members) => members.iter_mut().for_each(replace),
                    ConstantKind::Expression(expression) => expression.operands.iter_mut().for_each(|operand| {
                        if let Value::Constant(part) = operand {
                            replace(part);
                        }
                    }),
                    _ => {}
                }
                b.module_mut().constants.intern(ty, kind)
            }
        };
        numbered.insert(old, new);
    }
    let module = &mut *b.module_mut();
    for variable in module.variables.items_mut().iter_mut().filter(|variable| is_programs_own(variable)) {
        variable.initializer = variable.initializer.map(|old| numbered.get(&old).copied().unwrap_or(old));
    }
    for &function in &survey.taking_addresses {
        let mut body = std::mem::take(&mut module.functions[function].body);
        for instruction in &mut body.instructions {
            for (index, old) in data_operands(module, instruction).collect::<Vec<_>>() {
                instruction.operands[index] = Value::Constant(numbered.get(&old).copied().unwrap_or(old));
            }
        }
        module.functions[function].body = body;
    }
    Ok(())
}

/// Lowering refuses these addresses, except that of a block.
fn addresses_to_keep(
    module: &Module,
    survey: &Survey,
    taken: &Taken,
    called: &FxHashSet<FunctionId>,
) -> FxHashSet<FunctionId> {
    let is_library =
        |name: &[u8]| LIBRARY_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) || is_drivers_name(name);
    let may_get_one = |import: &Function| {
        !is_library(&import.name)
            && import.parameters.iter().any(|parameter| module.types.space(parameter.ty).is_some())
    };
    let is_open = !survey.callers_of(module, may_get_one).is_empty();
    let is_kept = |id: &FunctionId| match &module.functions[*id] {
        import if import.is_declaration() => !PLACEHOLDERS.contains(&&*import.name),
        // Lowering makes the address in a block's literal null, which is right as long as all calls are direct.
        block if ir::display(&block.name).contains("_block_invoke") => !called.contains(id),
        // If nothing here calls it, the address may be meant for the import.
        _ => is_open && !called.contains(id) && !taken.slots.contains_key(id),
    };
    taken.functions.iter().copied().filter(is_kept).collect()
}
