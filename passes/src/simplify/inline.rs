//! Puts the body of a function in the place of its calls.
//!
//! ```text
//! define i32 @twice(i32 %x) {            br label %twice
//!   %y = add i32 %x, %x                twice:
//!   ret i32 %y                    =>     %y = add i32 %a, %a
//! }                                      br label %rest
//! ...                                  rest:
//!   %b = call i32 @twice(i32 %a)         %b = phi i32 [ %y, %twice ]
//! ```

use spivot_common::conventions::Metadata;
use spivot_common::{Error, Result};
use spivot_llvm::builder::Builder;
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{
    Attr, BlockId, Cast, Flags, Function, FunctionId, InstId, Instruction, Operation, TypeId, Value,
};
use spivot_llvm::metadata::Location;

use crate::edit::{Inlining, add_variable, callee_at, copy_bytes};
use crate::manager::Unit;

/// Bounds the instructions that inlining may add: so many, and so many more for each one of the module.
const BASE_GROWTH: usize = 1 << 20;
const GROWTH_PER_INSTRUCTION: usize = 16;

/// Inlines every direct call of the marked functions, innermost first. A recursive or variadic function stays, and so
/// does a call with another signature than its callee's. `why` ends the error for code that would grow too much.
pub fn inline(unit: &mut Unit, is_marked: &Table<FunctionId, bool>, why: &str) -> Result<()> {
    let survey = unit.survey();
    let components = survey.calls.components();
    let mut growth_left = BASE_GROWTH + GROWTH_PER_INSTRUCTION * unit.module().instruction_count();
    unit.edit(|b| {
        let is_inlined = |&callee: &FunctionId| {
            let module = b.module();
            let is_variadic = module.types.signature(module.functions[callee].signature).is_some_and(|it| it.2);
            is_marked.get(callee) == Some(&true)
                && module.functions[callee].is_defined
                && !components.is_cyclic[callee]
                && !is_variadic
        };
        for &caller in &components.order {
            if !survey.calls.callees[caller].iter().any(is_inlined) {
                continue;
            }
            b.edit(caller, |instructions| {
                // Going from the back is the cheap way to split blocks.
                for id in instructions.iter().rev() {
                    let Some(callee) = callee_at(b, id).filter(is_inlined) else { continue };
                    let callee = b.module().functions[callee].clone();
                    if b.instruction_at(id).as_call().is_some_and(|call| call.signature != callee.signature) {
                        continue;
                    }
                    let too_much = || Error::limit(format!("the code grows past the limit on inlining, which {why}"));
                    growth_left = growth_left.checked_sub(callee.body.instructions.len()).ok_or_else(too_much)?;
                    inline_call(b, id, &callee)?;
                }
                Ok::<(), Error>(())
            })?;
        }
        Ok(())
    })
}

fn inline_call(b: &Builder, call: InstId, callee: &Function) -> Result<()> {
    let (body, site) = (&callee.body, b.location_of(call));
    let rest = b.split_before(call)?;
    let arguments = arguments(b, call, callee)?;
    let blocks: Table<BlockId, BlockId> = body.blocks.handles().map(|_| b.append_block()).collect::<Result<_, _>>()?;
    b.branch(blocks[BlockId::ENTRY])?;

    let locations = inlined_locations(b, callee, site);
    let (mut copies, mut returns) = (Table::<InstId, Option<InstId>>::default(), Vec::new());
    for block in body.blocks.handles() {
        b.move_to_end(blocks[block]);
        for instruction in body.block(block) {
            let location = locations.get((instruction.location as usize).wrapping_sub(1)).copied();
            b.set_debug_location(location.or(site));
            let copy = Instruction { flags: instruction.flags - Flags::HAS_METADATA, ..instruction.clone() };
            copies.push(match instruction.operation() {
                Operation::DebugRecord { .. } if location.is_none() => None,
                Operation::Return(value) => {
                    returns.push((value, blocks[block]));
                    b.branch(rest)?;
                    None
                }
                Operation::Alloca { count: Value::Constant(_), .. } if block == BlockId::ENTRY => {
                    let here = b.position();
                    b.move_to_entry();
                    let variable = b.insert(copy);
                    b.move_to(here);
                    Some(variable)
                }
                _ => Some(b.insert(copy)),
            });
        }
    }
    let counterpart = |value: Value| match value {
        Value::Parameter(index) => arguments[index as usize],
        Value::Instruction(id) => copies[id].map_or(value, Value::Instruction),
        Value::Block(block) => blocks[block].into(),
        other => other,
    };
    for &copy in copies.items().iter().flatten() {
        b.update(copy, |instruction| {
            for operand in &mut instruction.operands {
                *operand = counterpart(*operand);
            }
        });
    }
    for &(owner, attachment) in &body.attachments {
        // What alias scopes promise holds within one call, and not between two copies.
        let kind = b.module().kind_name(attachment).to_owned();
        if let Some(copy) =
            copies[owner].filter(|_| kind != Metadata::AliasScopes.name() && kind != Metadata::NoAlias.name())
        {
            b.attach(copy.into(), kind, attachment.node);
        }
    }

    b.move_before(call);
    match callee.result {
        TypeId::VOID => b.erase(call),
        ty if returns.is_empty() => b.replace(call, b.poison(ty)?),
        _ if let [(Some(only), _)] = returns[..] => b.replace(call, counterpart(only)),
        ty => {
            let result = b.phi(ty)?;
            for (value, block) in returns {
                b.add_incoming(result, counterpart(value.expect("the function has a result")), block)?;
            }
            b.replace(call, result);
        }
    }
    Ok(())
}

/// Gives what stands for each parameter. An argument that is passed by value is copied first.
fn arguments(b: &Builder, call: InstId, callee: &Function) -> Result<Vec<Value>> {
    let mut arguments = b.instruction_at(call).arguments_mut().to_vec();
    for (index, argument) in arguments.iter_mut().enumerate() {
        let attributes = b.module().attributes[callee.attributes].parameter(index).clone();
        let Some(content) = attributes.ty(Attr::ByVal) else { continue };
        let (copy, ty) = (add_variable(b, content, attributes.number(Attr::Align).unwrap_or(0))?, b.type_of(*argument));
        copy_bytes(b, copy, *argument, b.size_of(content).unwrap_or(0))?;
        *argument = if b.type_of(copy) == ty { copy } else { b.cast(Cast::AddrSpaceCast, copy, ty)? };
    }
    Ok(arguments)
}

/// A call without a location has no place for those of its callee, which are then dropped.
fn inlined_locations(b: &Builder, callee: &Function, site: Option<Location>) -> Vec<Location> {
    let Some(site) = site else { return Vec::new() };
    let graph = &mut b.module_mut().metadata;
    let mut inlining = Inlining::at(graph, site);
    callee.body.locations.iter().map(|&location| inlining.location(graph, location)).collect()
}
