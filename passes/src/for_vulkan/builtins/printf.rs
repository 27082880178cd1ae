//! `printf` appends a record to a buffer, and the host prints it.
//!
//! The buffer's first word counts the words that are taken after it. A record has the number of a format, and then the
//! arguments. A string is a format of its own, and stands as that number.

use spivot_common::conventions::space::GLOBAL;
use spivot_common::registry::Kind;
use spivot_common::spirv::{Op, Scope};
use spivot_common::{Error, Result};
use spivot_llvm::builder::MemoryAccess;
use spivot_llvm::ir::{Cast, Function, IntOp, IntPredicate, Module, Opcode, Operation, TypeId, TypeKind, Value};

use super::atomics::atomic;
use crate::builtins::formats::{next_conversion, text_of};
use crate::edit::{Emitter, callee_at};
use crate::for_vulkan::primitive::Primitive;
use crate::manager::Unit;

pub const PRINT_BUFFER_BYTES: u32 = 1 << 20;
/// This named metadata lists each format, with the sizes of its arguments.
const FORMATS: &str = "vulkan.formats";

/// Gives the text of each format, and the size in bytes of each of its arguments.
pub fn print_formats(module: &Module) -> impl Iterator<Item = (&[u8], Vec<u32>)> {
    module.named(FORMATS).unwrap_or_default().iter().filter_map(|&node| {
        let (&text, sizes) = module.tuple(node).split_first()?;
        let sizes = sizes.iter().filter_map(|&size| module.metadata_integer(size)).map(|size| size as u32);
        Some((module.metadata_string(text)?, sizes.collect()))
    })
}

/// C passes a `float` as a `double`. The record can hold either, so printing needs no doubles on the device.
pub fn narrow_arguments(unit: &mut Unit) -> Result<()> {
    let is_printf = |function: &Function| function.name.starts_with(b"_Z18__spirv_ocl_printf");
    let functions = unit.survey().callers_of(unit.module(), is_printf);
    if functions.is_empty() {
        return Ok(());
    }
    unit.edit(|b| {
        for function in functions {
            b.edit(function, |instructions| -> Result<()> {
                for id in instructions.iter() {
                    if callee_at(b, id).is_none_or(|callee| !is_printf(&b.module().functions[callee])) {
                        continue;
                    }
                    let mut operands = b.instruction_at(id).operands;
                    for operand in &mut operands {
                        let source = b.instruction(*operand).filter(|it| it.opcode == Opcode::Cast(Cast::FPExt));
                        let is_double = matches!(b.module().types.kind(b.type_of(*operand)), TypeKind::Float(it) if it.bits() == 64);
                        let bits = b.module().integer(*operand).filter(|_| is_double);
                        if let Some(Operation::Cast { value, .. }) = source.as_ref().map(|it| it.operation()) {
                            *operand = value;
                        } else if let Some(bits) = bits {
                            *operand = b.const_bits(TypeId::I64, bits)?;
                        }
                    }
                    b.update(id, |call| call.operands = operands);
                }
                Ok(())
            })?;
        }
        Ok(())
    })
}

/// Lists a format, and gives its number.
fn add_format(e: &Emitter, pointer: Value, sizes: &[u32]) -> Value {
    let Some(text) = text_of(e, pointer) else {
        return e.fail(Error::unsupported("on Vulkan, the format and the strings of `printf` must be literals"));
    };
    let number = e.b.module().named(FORMATS).map_or(0, <[_]>::len);
    let items: Vec<_> = [e.b.md_string(&text)].into_iter().chain(sizes.iter().map(|&size| e.b.md_i32(size))).collect();
    e.b.add_named_metadata(FORMATS, &[e.b.md_node(&items)]);
    e.i32(number as u32)
}

/// Widens a value to whole words.
fn recorded(e: &Emitter, value: Value, letter: u8) -> Value {
    let (ty, size) = (e.ty(value), e.b.size_of(e.ty(value)).unwrap_or(0) as u32);
    match e.shape(ty).kind {
        Kind::Pointer(_) if letter == b's' => add_format(e, value, &[]),
        Kind::Pointer(_) => e.cast(Cast::PtrToInt, value, TypeId::I64),
        Kind::Float(_) if size < 4 => e.cast(Cast::FPExt, value, e.b.float_type(spivot_llvm::ir::Float::Single)),
        _ if size < 4 => e.resize_as(
            b"di".contains(&letter),
            value,
            e.shaped_like(ty, e.int_type(32 / size.max(1) * e.bits(ty).div_ceil(8))),
        ),
        _ => value,
    }
}

pub fn print(e: &Emitter) -> Value {
    let format = text_of(e, e.argument(0)).unwrap_or_default();
    let (mut rest, mut given, mut values) = (&format[..], e.arguments.iter().skip(1), Vec::new());
    while let Some(conversion) = next_conversion(&mut rest, &mut Vec::new()) {
        if conversion.letter != b'%'
            && let Some(&value) = given.next()
        {
            values.push(recorded(e, value, conversion.letter));
        }
    }
    let size = |&value: &Value| e.b.size_of(e.ty(value)).unwrap_or(0) as u32;
    values.insert(0, add_format(e, e.argument(0), &values.iter().map(size).collect::<Vec<_>>()));
    let (words, room) = (values.iter().map(size).sum::<u32>() / 4, PRINT_BUFFER_BYTES / 4 - 1);

    let buffer = Primitive::PrintBuffer.call(e, e.b.pointer_type(GLOBAL), &[]);
    let start = atomic(e, Op::AtomicIAdd, buffer, Scope::Device, 0, TypeId::I32, &[e.i32(words)]);
    let fits = e.op_with(IntPredicate::Ult, start, (room + 1).saturating_sub(words).into());
    e.when(fits, || {
        let mut pointer = e.element(TypeId::I32, buffer, e.op_with(IntOp::Add, start, 1));
        for value in &values {
            e.built(e.b.store(*value, pointer, MemoryAccess { align: 4, volatile: false }));
            pointer = e.element(TypeId::I8, pointer, e.i32(size(value)));
        }
        pointer
    });
    e.resize_as(true, e.not(fits), e.result)
}
