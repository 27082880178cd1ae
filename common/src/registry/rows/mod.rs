//! The rows, by topic. Where several fit, the first is taken.

mod atomics;
mod groups;
mod images;
mod instructions;
mod math;
mod memory;
mod queues;

use super::row::Row;

/// Each chapter's title and rows.
pub static CHAPTERS: &[(&str, &[Row])] = &[
    ("Math", math::FLOAT_ROWS),
    ("Integers", math::INTEGER_ROWS),
    ("Relations and conversions", math::RELATIONS),
    ("Memory", memory::ROWS),
    ("Barriers and fences", atomics::BARRIERS),
    ("Atomics", atomics::ATOMICS),
    ("Images", images::ROWS),
    ("Work-groups and sub-groups", groups::KHRONOS),
    ("Intel's sub-groups", groups::INTEL),
    ("Pipes", queues::PIPES),
    ("Device-side enqueue", queues::ENQUEUE),
];

pub fn named() -> impl Iterator<Item = &'static Row> {
    CHAPTERS.iter().flat_map(|(_, rows)| *rows)
}

/// Gives the rows whose keys pass a test, in order. Those that have no name come last.
pub fn with_key(passes: impl Fn(&Key) -> bool) -> impl Iterator<Item = &'static Row> {
    KEYS.iter().filter(move |key| passes(key)).map(|key| &part(key.part.into())[usize::from(key.position)])
}

/// What a search needs to know of a row. It is small, so a search touches little memory.
#[derive(Clone, Copy)]
pub struct Key {
    /// The number of the row's instruction.
    pub instruction: u32,
    /// The first and the last byte of the name, or zeros if the row has none.
    pub ends: [u8; 2],
    part: u8,
    position: u8,
}

/// The rows of a chapter, or for the number after the last chapter the rows without a name.
const fn part(number: usize) -> &'static [Row] {
    if number < CHAPTERS.len() { CHAPTERS[number].1 } else { instructions::ROWS }
}

/// How many rows the parts before this one have.
const fn rows_before(number: usize) -> usize {
    if number == 0 { 0 } else { rows_before(number - 1) + part(number - 1).len() }
}

static KEYS: [Key; rows_before(CHAPTERS.len() + 1)] = {
    let mut keys = [Key { instruction: 0, ends: [0; 2], part: 0, position: 0 }; _];
    let (mut index, mut number, mut position) = (0, 0, 0);
    while index < keys.len() {
        let row = &part(number as usize)[position as usize];
        let ends = if let [first, .., last] = *row.name.as_bytes() { [first, last] } else { [0; 2] };
        keys[index] = Key { instruction: row.instruction.number(), ends, part: number, position };
        (index, position) = (index + 1, position + 1);
        if position as usize == part(number as usize).len() {
            (number, position) = (number + 1, 0);
        }
    }
    keys
};

/// The words that rows are written in.
mod words {
    pub use super::super::row::Source::*;
    pub(in super::super) use super::super::row::{Form, Instruction, Row, Scope as At, Source, Usage, VOID};
    pub use super::super::types::Ty::T;
    pub use super::super::types::{Access, Class, Generic, Pointee, Ty};
    pub use crate::mangle::Primitive;
    pub use crate::spirv::{ClOp, Op};

    pub const FLOAT: Generic = Generic::of(Class::Float);
    pub const FLOAT32: Generic = FLOAT.widths(&[32]);
    pub const SIGNED: Generic = Generic::of(Class::Signed);
    pub const UNSIGNED: Generic = Generic::of(Class::Unsigned);
    pub const INTEGER: Generic = Generic::of(Class::Integer);
    pub const NUMBER: Generic = Generic::of(Class::Number);
    pub const BOOLEAN: Generic = Generic::of(Class::Bool);
    pub const ANY: Generic = Generic::of(Class::Any);
    pub const VECTORS: &[u32] = &[2, 3, 4, 8, 16];

    pub const BOOL: Ty = Ty::Fixed(Primitive::Bool, 1);
    pub const INT: Ty = Ty::Fixed(Primitive::Int, 1);
    pub const UINT: Ty = Ty::Fixed(Primitive::UnsignedInt, 1);
    pub const INT2: Ty = Ty::Fixed(Primitive::Int, 2);
    pub const SIZE: Ty = Ty::Size(1);

    pub const DEVICE: u32 = 1;
    pub const WORKGROUP: u32 = 2;
    pub const SUBGROUP: u32 = 3;

    pub const UNARY: &[Source] = &[Argument(0, T)];
    pub const BINARY: &[Source] = &[Argument(0, T), Argument(1, T)];
    pub const TERNARY: &[Source] = &[Argument(0, T), Argument(1, T), Argument(2, T)];

    pub const fn core(name: &'static str, op: Op, generic: Generic, result: Ty, operands: &'static [Source]) -> Row {
        Row::new(name, Instruction::Core(op), generic, result, operands)
    }

    pub const fn std(name: &'static str, op: ClOp, generic: Generic, result: Ty, operands: &'static [Source]) -> Row {
        Row::new(name, Instruction::Std(op), generic, result, operands)
    }
}
