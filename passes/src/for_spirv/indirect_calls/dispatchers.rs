//! Adds the functions that choose a callee, and makes the indirect calls go to them.

use rustc_hash::FxHashMap;
use spivot_common::Result;
use spivot_llvm::builder::Builder;
use spivot_llvm::ir::{Attr, AttributesId, Cast, FunctionId, InstId, Instruction, IntPredicate, Opcode, TypeId, Value};

use super::callees::Sites;
use super::numbers::number_of;
use crate::edit::{add_internal_function, forward};

/// The attributes that say how an argument is passed. The others are hints.
const PASSING: [Attr; 6] = [Attr::ByVal, Attr::ByRef, Attr::StructRet, Attr::Align, Attr::ZeroExt, Attr::SignExt];

/// How a dispatcher knows its callee.
#[derive(Clone, Copy, PartialEq)]
pub enum Test {
    Number,
    /// It compares the pointer with each address, and calls through it if none is equal.
    Address,
}

/// Calls that agree in all this share a dispatcher.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    /// The opcode has the signature, and the attributes by which a variadic argument is copied.
    opcode: Opcode,
    result: TypeId,
    /// The types of the arguments, and then that of the number or the pointer.
    parameters: Vec<TypeId>,
    callees: usize,
}

pub fn redirect(b: &Builder, sites: &Sites, test: Test) -> Result<()> {
    let mut dispatchers: FxHashMap<Key, FunctionId> = FxHashMap::default();
    for of_one in sites.list.chunk_by(|left, right| left.function == right.function) {
        let (function, mut redirected) = (of_one[0].function, Vec::new());
        for site in of_one {
            let key = key(b, function, site.call, site.callees, test);
            let known = dispatchers.get(&key).copied();
            let dispatcher = known.map_or_else(|| add_dispatcher(b, &key, &sites.callees[site.callees], test), Ok)?;
            dispatchers.insert(key, dispatcher);
            redirected.push((site.call, dispatcher));
        }
        b.edit(function, |_| -> Result<()> {
            for (id, dispatcher) in redirected {
                let instruction = b.instruction_at(id);
                let call = instruction.as_call().expect("a site is a call");
                b.move_before(id);
                // A driver may keep the address space of a generic pointer in its upper bits.
                let last =
                    if test == Test::Number { b.cast(Cast::PtrToInt, call.callee, TypeId::I32)? } else { call.callee };
                b.redirect(id, dispatcher, AttributesId::NONE, &[call.arguments, &[last]].concat())?;
            }
            Ok(())
        })?;
    }
    Ok(())
}

fn key(b: &Builder, function: FunctionId, id: InstId, callees: usize, test: Test) -> Key {
    let Instruction { mut opcode, ty: result, operands, .. } = b.module().functions[function].body[id].clone();
    if let Opcode::Call { attributes, .. } = &mut opcode {
        *attributes = b.changed_attributes(*attributes, |all| {
            (all.own, all.result) = Default::default();
            for set in &mut all.parameters {
                let alignment_matters = set.has(Attr::ByVal);
                let is_kept = |kind| PASSING.contains(&kind) && (kind != Attr::Align || alignment_matters);
                *set = set.all().iter().filter(|attribute| attribute.kind().is_some_and(is_kept)).cloned().collect();
            }
        });
    }
    let module = b.module();
    let mut parameters: Vec<_> =
        operands.iter().map(|&operand| module.type_in(&module.functions[function], operand)).collect();
    if test == Test::Number {
        parameters[0] = TypeId::I32;
    }
    parameters.rotate_left(1);
    Key { opcode, result, parameters, callees }
}

fn add_dispatcher(b: &Builder, key: &Key, callees: &[FunctionId], test: Test) -> Result<FunctionId> {
    let Opcode::Call { signature, attributes, .. } = key.opcode else { unreachable!("a site is a call") };
    let count = key.parameters.len() - 1;
    let dispatcher = add_internal_function(b, b"indirect.call", b.function_type(key.result, &key.parameters, false)?)?;
    let last = Value::Parameter(count as u32);
    b.edit(dispatcher, |_| {
        let (entry, mut cases) = (b.append_block()?, Vec::new());
        for &callee in callees {
            let block = b.append_block()?;
            b.move_to_end(block);
            forward(b, signature, attributes, callee, count)?;
            cases.push((b.const_i32(number_of(callee)), block));
        }
        b.move_to_end(entry);
        if test == Test::Address {
            for (&callee, (_, block)) in callees.iter().zip(cases) {
                let address = b.module_mut().function_address(callee).into();
                let next = b.append_block()?;
                let address = if b.type_of(address) == b.type_of(last) {
                    address
                } else {
                    b.cast(Cast::AddrSpaceCast, address, b.type_of(last))?
                };
                b.branch_if(b.binary(IntPredicate::Eq, last, address)?, block, next)?;
                b.move_to_end(next);
            }
            let operands: Vec<_> = [last].into_iter().chain((0..count as u32).map(Value::Parameter)).collect();
            let result = b.add(key.opcode, key.result, &operands)?;
            b.ret((key.result != TypeId::VOID).then_some(result))?;
            return Ok(dispatcher);
        }
        // To call anything else is undefined, so the last callee needs no test.
        match cases.pop() {
            Some((_, only)) if cases.is_empty() => b.branch(only),
            Some((_, default)) => b.switch(last, default, &cases),
            None => {
                b.call(b.intrinsic(b"llvm.trap", b.function_type(TypeId::VOID, &[], false)?)?, &[])?;
                b.unreachable()
            }
        }?;
        Ok(dispatcher)
    })
}
