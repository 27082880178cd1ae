//! Functions that read variadic arguments.
//!
//! The caller puts those arguments in a private buffer, each at the next multiple of its alignment, and passes the
//! buffer's address as a last parameter. A `va_list` is a pointer into the buffer, so it can be copied and handed on.

use spivot_common::Result;
use spivot_llvm::build::{Builder, MemoryAccess};
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{Attr, Cast, Function, FunctionId, IntOp, Module, Opcode, TypeId, Value};

use super::addresses::referenced_functions;
use super::outline::{add_variable, append_parameter, callee_at, pass_last};
use crate::survey::Survey;

const PLAIN: MemoryAccess = MemoryAccess { align: 0, volatile: false };

fn is_start(function: &Function) -> bool {
    function.name.starts_with(b"llvm.va_start")
}

fn is_copy(function: &Function) -> bool {
    function.name.starts_with(b"llvm.va_copy")
}

fn list_users(module: &Module, survey: &Survey) -> Vec<FunctionId> {
    [survey.callers_of(module, |callee| is_start(callee) || is_copy(callee)), survey.with_va_arg.clone()].concat()
}

pub fn has_work(module: &Module, survey: &Survey) -> bool {
    !list_users(module, survey).is_empty()
}

pub fn rewrite(b: &Builder, survey: &Survey) -> Result<()> {
    let mut changed = list_users(&b.module(), survey);
    let stated = cursor_type(&b.module(), &changed);
    let cursor = stated.unwrap_or_else(|| b.pointer_type(0));
    let (referenced, starting) = (referenced_functions(&b.module(), survey), survey.callers_of(&b.module(), is_start));
    let mut takes_buffer = Table::filled(false, b.module().functions.len());
    for function in starting {
        let is_variadic = b.module().types.signature(b.module().functions[function].signature).is_some_and(|it| it.2);
        if is_variadic && !referenced[function] && !b.module().functions[function].is_kernel() {
            append_parameter(b, function, cursor, b"arguments")?;
            let old = b.module().functions[function].attributes;
            let new = b.changed_attributes(old, |all| all.own = all.own.without(&[Attr::Memory]));
            (b.module_mut().functions[function].attributes, takes_buffer[function]) = (new, true);
            changed.extend(&survey.callers[function]);
        }
    }
    changed.sort_unstable();
    changed.dedup();
    let lists = Lists { b, cursor, has_va_arg: !survey.with_va_arg.is_empty(), takes_buffer };
    changed.into_iter().try_for_each(|function| {
        b.edit(function, |mut positions| positions.try_for_each(|position| lists.rewrite_at(function, position)))
    })
}

/// The pointer type that the front end gives a `va_list`.
fn cursor_type(module: &Module, users: &[FunctionId]) -> Option<TypeId> {
    users.iter().map(|&id| &module.functions[id].body).find_map(|body| {
        let mut calls = body.instructions.iter().filter(|it| matches!(it.opcode, Opcode::Call { .. }));
        let start =
            calls.find(|it| module.direct_callee(it.operands[0]).is_some_and(|id| is_start(&module.functions[id])))?;
        match module.definition(body, module.base_of(body, *start.operands.get(1)?).0)?.opcode {
            Opcode::Alloca { content, .. } => module.types.space(content).map(|_| content),
            _ => None,
        }
    })
}

struct Lists<'b> {
    b: &'b Builder,
    cursor: TypeId,
    /// With the instruction `va_arg`, clang asks for the address of a struct. Without it, clang steps through the
    /// buffer itself, and expects the struct there.
    has_va_arg: bool,
    takes_buffer: Table<FunctionId, bool>,
}

impl Lists<'_> {
    fn rewrite_at(&self, function: FunctionId, position: u32) -> Result<()> {
        let (b, instruction) = (self.b, self.b.instruction_at(position));
        let (operands, callee) = (&instruction.operands[..], callee_at(b, position));
        let calls = |test: fn(&Function) -> bool| callee.is_some_and(|callee| test(&b.module().functions[callee]));
        b.move_before(position);
        if instruction.opcode == Opcode::VariadicArgument {
            b.replace(position, self.next_argument(operands[0], instruction.ty)?);
        } else if calls(is_start) && self.takes_buffer[function] {
            let last = b.module().functions[function].parameters.len() as u32 - 1;
            b.store(Value::Parameter(last), operands[1], PLAIN)?;
            b.erase(position);
        } else if calls(is_copy) {
            b.store(b.load(self.cursor, operands[2], PLAIN)?, operands[1], PLAIN)?;
            b.erase(position);
        } else if let Some(callee) = callee.filter(|&callee| self.takes_buffer.get(callee) == Some(&true)) {
            pass_last(b, position, callee, self.pack(position, callee)?)?;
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
    fn pack(&self, position: u32, callee: FunctionId) -> Result<Value> {
        let (b, call) = (self.b, self.b.instruction_at(position));
        let Opcode::Call { attributes, .. } = call.opcode else { unreachable!("only a call has a callee") };
        let (attributes, fixed) =
            (b.module().attributes[attributes].clone(), b.module().functions[callee].parameters.len() - 1);
        // Each with the type of the memory that it stands for, if that is to be copied.
        let mut arguments = Vec::new();
        for (index, &value) in call.operands[1..].iter().enumerate().skip(fixed) {
            arguments.push(match attributes.parameter(index).ty(Attr::ByVal) {
                Some(content) if self.has_va_arg => {
                    let copy = add_variable(b, content, attributes.parameter(index).number(Attr::Align).unwrap_or(0))?;
                    self.copy(copy, value, content)?;
                    (self.cast(copy, b.type_of(value))?, None)
                }
                content => (value, content),
            });
        }
        if arguments.is_empty() {
            return Ok(b.const_null(self.cursor)?);
        }
        let types: Vec<_> =
            arguments.iter().map(|&(value, content)| content.unwrap_or_else(|| b.type_of(value))).collect();
        let layout = b.struct_type(None, &types, false)?;
        let buffer = add_variable(b, layout, 0)?;
        for (index, (value, content)) in (0..).zip(arguments) {
            let slot = b.gep(layout, buffer, &[b.const_i32(0), b.const_i32(index)], true)?;
            match content {
                Some(content) => self.copy(slot, value, content)?,
                None => drop(b.store(value, slot, PLAIN)?),
            }
        }
        self.cast(buffer, self.cursor)
    }

    fn cast(&self, pointer: Value, ty: TypeId) -> Result<Value> {
        Ok(if self.b.type_of(pointer) == ty { pointer } else { self.b.cast(Cast::AddrSpaceCast, pointer, ty)? })
    }

    fn copy(&self, to: Value, from: Value, content: TypeId) -> Result<()> {
        let b = self.b;
        let size = b.module().types[content].size;
        let arguments = [to, from, b.const_bits(TypeId::I64, size)?, b.const_bool(false)];
        let signature = b.function_type(TypeId::VOID, &arguments.map(|argument| b.type_of(argument)), false)?;
        b.call(b.intrinsic(b"llvm.memcpy", signature)?, &arguments)?;
        Ok(())
    }
}
