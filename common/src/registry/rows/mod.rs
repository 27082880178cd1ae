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
pub const CHAPTERS: &[(&str, &[Row])] = &[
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

pub fn all() -> impl Iterator<Item = &'static Row> {
    named().chain(instructions::ROWS)
}

/// The words that rows are written in.
mod words {
    pub use super::super::row::Source::*;
    pub(in super::super) use super::super::row::{Form, Instruction, Row, Scope as At, Source, Usage, VOID};
    pub use super::super::types::Ty::T;
    pub use super::super::types::{Access, Class, Generic, Ty};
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
