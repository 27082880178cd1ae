//! A function that needs the address of a builtin variable has a private copy of it. DPC++ declares such variables in
//! global memory, so every global pointer that leads to a copy becomes a generic one.
//!
//! ```text
//! %copy = alloca <3 x i64>                              %copy = alloca <3 x i64>
//! %p = addrspacecast ptr %copy to ptr addrspace(1)  =>  %p = addrspacecast ptr %copy to ptr addrspace(4)
//! %y = getelementptr i8, ptr addrspace(1) %p, i64 8     %y = getelementptr i8, ptr addrspace(4) %p, i64 8
//! ```

use rustc_hash::FxHashSet;
use spivot_common::conventions::space::{GENERIC, PRIVATE};
use spivot_common::{Error, Result};
use spivot_llvm::builder::Builder;
use spivot_llvm::ir::{Cast, Flags, Function, FunctionId, InstId, Module, Opcode, Operation, TypeId, Value};

use super::escapes::{confine, derived};
use crate::manager::{Unit, locate};

/// The kind of metadata with which the reader marks a copy. This pass takes it off.
pub const BUILTIN_COPY: &str = "spivot.builtin";

fn copies(module: &Module, function: &Function) -> Vec<InstId> {
    let marks = function.body.attachments.iter().filter(|it| module.kind_name(it.1) == BUILTIN_COPY);
    marks.map(|it| it.0).collect()
}

fn can_reach_stack(module: &Module, pointer: TypeId) -> bool {
    matches!(module.types.space(pointer), Some(PRIVATE | GENERIC))
}

pub fn run(unit: &mut Unit, _: &()) -> Result<()> {
    confine(unit, copies, can_reach_stack, "the address of a builtin variable needs")?;
    for id in unit.module().functions.handles() {
        let (module, function) = (unit.module(), &unit.module().functions[id]);
        let copies = copies(module, function);
        if copies.is_empty() {
            continue;
        }
        let (pointers, users) = foreign_pointers(module, function, copies.clone())?;
        let body = &mut unit.module_mut().functions[id].body;
        let copies: FxHashSet<_> = copies.into_iter().collect();
        body.attachments.retain(|it| !copies.contains(&it.0));
        for copy in copies {
            body[copy].flags -= Flags::HAS_METADATA;
        }
        if !pointers.is_empty() {
            unit.edit(|b| make_generic(b, id, &pointers, &users))?;
        }
    }
    Ok(())
}

/// Gives the pointers that must change their type, and their users.
fn foreign_pointers(module: &Module, function: &Function, copies: Vec<InstId>) -> Result<(Vec<InstId>, Vec<InstId>)> {
    let (body, uses) = (&function.body, function.body.uses());
    let (mut pointers, mut users) = (Vec::new(), Vec::new());
    for pointer in derived(body, &uses, copies) {
        let is_foreign = !can_reach_stack(module, body[pointer].ty);
        for user in uses[pointer].iter().map(|it| it.user) {
            let is_copy = |callee: FunctionId| module.functions[callee].name.starts_with(b"llvm.memcpy");
            let is_followed = match body[user].operation() {
                Operation::Return(_) => false,
                Operation::Load { .. } | Operation::ElementPointer { .. } | Operation::IntCompare { .. } => true,
                Operation::Select { .. } | Operation::Phi(_) | Operation::Cast { cast: Cast::AddrSpaceCast, .. } => {
                    true
                }
                _ => !is_foreign || module.called_by(&body[user]).is_some_and(is_copy),
            };
            if !is_followed {
                let message = "the address of a builtin variable goes where it cannot be followed";
                let error = Error::unsupported(message).with_help("pass the variable's value instead");
                return Err(locate(error, module, function, body[user].location));
            }
            if is_foreign {
                users.push(user);
            }
        }
        if is_foreign {
            pointers.push(pointer);
        }
    }
    users.extend(&pointers);
    users.sort_unstable();
    users.dedup();
    Ok((pointers, users))
}

fn make_generic(b: &Builder, function: FunctionId, pointers: &[InstId], users: &[InstId]) -> Result<()> {
    let generic = b.pointer_type(GENERIC);
    let ends = b.module().functions[function].body.blocks.clone();
    b.edit(function, |_| {
        for &pointer in pointers {
            b.update(pointer, |it| it.ty = generic);
        }
        for &id in users {
            let mut user = b.instruction_at(id);
            b.move_before(id);
            match user.opcode {
                Opcode::Cast(_) if b.type_of(user.operands[0]) == generic => b.replace(id, user.operands[0]),
                Opcode::Call { attributes, .. } => {
                    let arguments = &user.operands[1..];
                    let types: Vec<_> = arguments.iter().map(|&it| b.type_of(it)).collect();
                    let copy = b.intrinsic(b"llvm.memcpy", b.function_type(TypeId::VOID, &types, false)?)?;
                    b.redirect(id, b.function_of(copy).expect("an intrinsic is a function"), attributes, arguments)?;
                }
                // The other pointers that these take become generic too.
                Opcode::Select | Opcode::Phi | Opcode::IntCompare(_) => {
                    for index in 0..user.operands.len() {
                        let ty = b.type_of(user.operands[index]);
                        if ty == generic || b.module().types.space(ty).is_none() {
                            continue;
                        }
                        if let Some(&Value::Block(from)) = user.operands.get(index + 1) {
                            b.move_before(ends[from].iter().next_back().expect("a block has a terminator"));
                        }
                        user.operands[index] = b.cast(Cast::AddrSpaceCast, user.operands[index], generic)?;
                    }
                    b.update(id, |it| it.operands = user.operands);
                }
                _ => {}
            }
        }
        Ok(())
    })
}
