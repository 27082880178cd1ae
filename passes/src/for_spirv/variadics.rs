//! Functions that read variadic arguments.
//!
//! The caller puts those arguments in a private buffer, each at the next multiple of its alignment, and passes the
//! buffer's address as a last parameter. A `va_list` is a pointer into the buffer, so it can be copied and handed on. A
//! `musttail` call hands the whole buffer on.
//!
//! ```text
//!                                           %buffer = alloca <{ i32, [4 x i8], i64 }>, align 8
//! call i32 @sum(i32 2, i32 5, i64 7)   =>   store i32 5 at 0, and i64 7 at 8
//!                                           call i32 @sum(i32 2, ptr %buffer)
//! ```

use rustc_hash::FxHashSet;
use spivot_common::{Error, Result};
use spivot_llvm::analysis::Effect;
use spivot_llvm::builder::{Builder, MemoryAccess};
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{
    Attr, Cast, Flags, FunctionId, InstId, Instruction, IntOp, Module, Opcode, Operation, TypeId, Value,
};

use super::settings::Settings;
use crate::edit::{add_variable, append_parameter, callee_at, copy_bytes, pass_last};
use crate::manager::{Has, Unit, locate};

const PLAIN: MemoryAccess = MemoryAccess { align: 0, volatile: false };

/// Gives each call that passes its caller's further arguments on, with that caller.
fn forwarding_calls(module: &Module) -> impl Iterator<Item = (FunctionId, &Instruction)> {
    let variadic =
        module.functions.iter().filter(|(_, it)| module.types.signature(it.signature).is_some_and(|it| it.2));
    let calls = variadic.flat_map(|(id, function)| function.body.all().iter().map(move |call| (id, call)));
    calls.filter(|(_, call)| call.flags.contains(Flags::MUST_TAIL))
}

/// Arguments can be passed on only between functions that are called directly, since only those get a buffer.
pub fn check_forwarding(unit: &mut Unit, _: &Settings) -> Result<()> {
    let (module, mut referenced) = (unit.module(), None);
    for (caller, call) in forwarding_calls(module) {
        let referenced = referenced.get_or_insert_with(|| unit.survey().referenced_functions(module));
        if referenced[caller] || module.called_by(call).is_none_or(|callee| module.functions[callee].is_declaration()) {
            let message = "SPIR-V cannot pass variadic arguments on to another module, or through a function pointer";
            return Err(locate(Error::unsupported(message), module, &module.functions[caller], call.location));
        }
    }
    Ok(())
}

pub fn run(unit: &mut Unit, _: &Settings) -> Result<()> {
    let (module, survey) = (unit.module(), unit.survey());
    let callers_of = |effect| {
        survey
            .callers_of(module, |it| it.name.starts_with(b"llvm.va_") && Effect::of(&module.types, it) == Some(effect))
    };
    let (mut starting, with_va_arg) = (callers_of(Effect::StartsVariadic), survey.with(Has::VA_ARG));
    starting.extend(forwarding_calls(module).map(|(caller, _)| caller));
    let mut changed = [&starting[..], &callers_of(Effect::CopiesVariadic), &with_va_arg].concat();
    if changed.is_empty() {
        return Ok(());
    }
    let (stated, referenced) = (cursor_type(module, &starting)?, survey.referenced_functions(module));
    let mut takes_buffer = Table::filled(false, module.functions.len());
    for id in starting {
        let function = &module.functions[id];
        if module.types.signature(function.signature).is_some_and(|it| it.2) && !referenced[id] && !function.is_kernel()
        {
            takes_buffer[id] = true;
            changed.extend(&survey.calls.callers[id]);
        }
    }
    changed.sort_unstable();
    changed.dedup();
    let instructions = with_va_arg.iter().flat_map(|&id| module.functions[id].body.all());
    let read_types = instructions.filter(|it| it.opcode == Opcode::VariadicArgument).map(|it| it.ty).collect();
    let has_va_arg = survey.calls.reaching(with_va_arg);

    unit.edit(|b| {
        let cursor = stated.unwrap_or_else(|| b.pointer_type(0));
        for function in takes_buffer.handles().filter(|&id| takes_buffer[id]) {
            append_parameter(b, function, cursor, b"arguments")?;
            let old = b.module().functions[function].attributes;
            let new = b.changed_attributes(old, |all| all.own = all.own.without(&[Attr::Memory]));
            b.module_mut().functions[function].attributes = new;
        }
        let lists = Lists { b, cursor, has_va_arg, read_types, takes_buffer };
        for function in changed {
            b.edit(function, |instructions| instructions.iter().try_for_each(|id| lists.rewrite_at(function, id)))?;
        }
        Ok(())
    })
}

/// Gives the pointer type that the front end gives a `va_list`.
fn cursor_type(module: &Module, starting: &[FunctionId]) -> Result<Option<TypeId>> {
    let mut found = None;
    for body in starting.iter().map(|&id| &module.functions[id].body) {
        for instruction in body.all() {
            let effect =
                module.called_by(instruction).and_then(|callee| Effect::of(&module.types, &module.functions[callee]));
            let Some(call) = instruction.as_call().filter(|_| effect == Some(Effect::StartsVariadic)) else { continue };
            let list = call.arguments.first().and_then(|&list| module.definition(body, module.base_of(body, list).0));
            if let Some(Opcode::Alloca { content, .. }) = list.map(|list| list.opcode)
                && module.types.space(content).is_some()
                && *found.get_or_insert(content) != content
            {
                return Err(Error::unsupported(
                    "the module has two kinds of `va_list`, which point into different address spaces",
                )
                .with_help("compile all functions that take variadic arguments with one compiler"));
            }
        }
    }
    Ok(found)
}

struct Lists<'b> {
    b: &'b Builder,
    cursor: TypeId,
    /// Marks the functions that read with the instruction `va_arg`, themselves or in a callee. With it, clang asks for
    /// the address of a struct. Without it, clang steps through the buffer itself, and expects the struct there.
    has_va_arg: Table<FunctionId, bool>,
    /// The types that any `va_arg` reads. A struct among them is expected in the buffer too.
    read_types: FxHashSet<TypeId>,
    takes_buffer: Table<FunctionId, bool>,
}

/// An argument on its way into the buffer.
struct Packed {
    value: Value,
    /// The type of the memory that the value points to, if that is what goes into the buffer.
    content: Option<TypeId>,
    offset: u64,
}

impl Lists<'_> {
    fn rewrite_at(&self, function: FunctionId, id: InstId) -> Result<()> {
        let (b, instruction, callee) = (self.b, self.b.instruction_at(id), callee_at(self.b, id));
        let effect = callee.and_then(|callee| Effect::of(&b.module().types, &b.module().functions[callee]));
        let own_buffer = Value::Parameter((b.module().functions[function].parameters.len() as u32).saturating_sub(1));
        b.move_before(id);
        if instruction.flags.contains(Flags::MUST_TAIL) {
            b.update(id, |call| call.flags.remove(Flags::MUST_TAIL));
        }
        match (instruction.operation(), effect) {
            (Operation::VariadicArgument { list }, _) => b.replace(id, self.next_argument(list, instruction.ty)?),
            (Operation::Call(call), Some(Effect::StartsVariadic)) if self.takes_buffer[function] => {
                b.store(own_buffer, call.arguments[0], PLAIN)?;
                b.erase(id);
            }
            (Operation::Call(call), Some(Effect::CopiesVariadic)) => {
                b.store(b.load(self.cursor, call.arguments[1], PLAIN)?, call.arguments[0], PLAIN)?;
                b.erase(id);
            }
            _ if let Some(callee) = callee.filter(|&callee| self.takes_buffer.get(callee) == Some(&true)) => {
                let forwards = instruction.flags.contains(Flags::MUST_TAIL) && self.takes_buffer[function];
                pass_last(b, id, callee, if forwards { own_buffer } else { self.pack(id, callee)? })?;
            }
            _ => {}
        }
        Ok(())
    }

    fn next_argument(&self, list: Value, ty: TypeId) -> Result<Value> {
        let b = self.b;
        let (size, alignment) = (b.module().types[ty].size, b.module().types[ty].alignment.max(1));
        let (at, number) = (b.load(self.cursor, list, PLAIN)?, |bits| b.const_bits(TypeId::I32, bits));
        let negated = b.binary(IntOp::Sub, number(0)?, b.cast(Cast::PtrToInt, at, TypeId::I32)?)?;
        let argument = b.gep(TypeId::I8, at, &[b.binary(IntOp::And, negated, number(alignment - 1)?)?], false)?;
        b.store(b.gep(TypeId::I8, argument, &[number(size)?], false)?, list, PLAIN)?;
        Ok(b.load(ty, argument, PLAIN)?)
    }

    /// Fills a buffer with the variadic arguments of a call.
    fn pack(&self, id: InstId, callee: FunctionId) -> Result<Value> {
        let (b, instruction) = (self.b, self.b.instruction_at(id));
        let call = instruction.as_call().expect("only a call has a callee");
        let fixed = b.module().functions[callee].parameters.len() - 1;
        let (mut packed, mut end, mut widest) = (Vec::new(), 0u64, 1);
        for (index, &(mut value)) in call.arguments.iter().enumerate().skip(fixed) {
            let attributes = b.module().attributes[call.attributes].parameter(index).clone();
            let (mut content, mut stated) = (attributes.ty(Attr::ByVal), attributes.number(Attr::Align).unwrap_or(1));
            match content {
                Some(ty) if self.read_types.contains(&ty) => stated = 1,
                Some(ty) if self.has_va_arg[callee] => {
                    let natural = b.module().types[ty].alignment;
                    let copy = add_variable(b, ty, stated.max(natural))?;
                    copy_bytes(b, copy, value, b.size_of(ty).unwrap_or(0))?;
                    (value, content, stated) = (self.cast(copy, b.type_of(value))?, None, 1);
                }
                Some(_) => {}
                None => stated = 1,
            }
            let ty = content.unwrap_or_else(|| b.type_of(value));
            let (size, alignment) = (b.module().types[ty].size, b.module().types[ty].alignment.max(stated));
            let offset = end.next_multiple_of(alignment);
            (end, widest) = (offset + size, widest.max(alignment));
            packed.push(Packed { value, content, offset });
        }
        if packed.is_empty() {
            return Ok(b.const_null(self.cursor)?);
        }
        let buffer = add_variable(b, self.buffer_type(&packed)?, widest)?;
        for Packed { value, content, offset } in packed {
            let slot = if offset == 0 {
                buffer
            } else {
                b.gep(TypeId::I8, buffer, &[b.const_bits(TypeId::I64, offset)?], true)?
            };
            match content {
                Some(content) => copy_bytes(b, slot, value, b.size_of(content).unwrap_or(0))?,
                None => _ = b.store(value, slot, PLAIN)?,
            }
        }
        self.cast(buffer, self.cursor)
    }

    /// The type shows later passes which members are pointers.
    fn buffer_type(&self, packed: &[Packed]) -> Result<TypeId> {
        let (b, mut members, mut end) = (self.b, Vec::new(), 0);
        for argument in packed {
            if argument.offset > end {
                members.push(b.array_type(TypeId::I8, argument.offset - end)?);
            }
            let ty = argument.content.unwrap_or_else(|| b.type_of(argument.value));
            members.push(ty);
            end = argument.offset + b.size_of(ty).unwrap_or(0);
        }
        Ok(b.struct_type(None, &members, true)?)
    }

    fn cast(&self, pointer: Value, ty: TypeId) -> Result<Value> {
        Ok(if self.b.type_of(pointer) == ty { pointer } else { self.b.cast(Cast::AddrSpaceCast, pointer, ty)? })
    }
}
