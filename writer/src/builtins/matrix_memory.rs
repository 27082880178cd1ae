//! Loads, stores and prefetches of cooperative matrices.

use spivot_common::Result;
use spivot_common::consumer::Extension;
use spivot_common::spirv::{CooperativeMatrixLayout, MemoryAccess, Op, StorageClass};

use self::Part::*;
use super::Site;
use super::matrix::{Matrix, is_index};
use crate::code::{Id, Ty, pseudo};

/// An operand after the pointer. A stride and memory operands follow the last.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Object,
    Layout,
    Integer,
}

const ACCESSES: [(Op, &[Part]); 7] = [
    (Op::CooperativeMatrixLoadKHR, &[Layout]),
    (Op::CooperativeMatrixStoreKHR, &[Object, Layout]),
    (Op::CooperativeMatrixLoadCheckedINTEL, &[Integer, Integer, Layout, Integer, Integer]),
    (Op::CooperativeMatrixStoreCheckedINTEL, &[Integer, Integer, Object, Layout, Integer, Integer]),
    (Op::CooperativeMatrixLoadOffsetINTEL, &[Integer, Integer, Layout]),
    (Op::CooperativeMatrixStoreOffsetINTEL, &[Integer, Integer, Object, Layout]),
    (Op::CooperativeMatrixPrefetchINTEL, &[Integer, Integer, Integer, Layout]),
];

pub fn parts_of(op: Op) -> Option<&'static [Part]> {
    ACCESSES.iter().find(|row| row.0 == op).map(|row| row.1)
}

impl Site<'_, '_, '_> {
    pub(super) fn matrix_access(&mut self, op: Op, parts: &[Part]) -> Result<Id> {
        let (mut operands, builder) = (self.arguments.clone(), &self.lowerer.builder);
        let fits = |(part, &operand): (&Part, &Id)| match part {
            Object => Matrix::of(&builder.code.types, builder.ty(operand)).is_some(),
            Layout => builder.ty(operand) == Ty::U32 && builder.code[operand].is_global,
            Integer => is_index(&builder.code, operand),
        };
        let result = Matrix::of(&builder.code.types, self.result);
        let is_whole = operands.len() > parts.len() + 1 && result.is_some() == op.results().0;
        if !is_whole
            || self.storage(operands[0]).is_none()
            || !parts.iter().chain([&Integer]).zip(&operands[1..]).all(fits)
        {
            return Err(self.expected(&signature(op, parts)));
        }
        let operand = |wanted| parts.iter().position(|&part| part == wanted).map(|position| operands[position + 1]);
        let (object, layout) = (operand(Object), operand(Layout).and_then(|layout| builder.code.known_bits(layout)));
        let matrix = result.or_else(|| Matrix::of(&builder.code.types, builder.ty(object?)));
        let access = operands.get(parts.len() + 2).and_then(|&mask| builder.code.known_bits(mask));
        let alignment = operands.get(parts.len() + 3).and_then(|&bytes| builder.code.known_bits(bytes));
        if alignment.is_some_and(|bytes| !bytes.is_power_of_two()) {
            return Err(self.refused("its alignment must be a power of two"));
        }
        self.check_matrix_memory(operands[0], object.is_some(), layout, access)?;

        // The stride counts what the name says that the pointer points to, or else the matrix's components.
        self.point_as_mangled(&mut operands);
        let builder = self.builder();
        if let Some(matrix) = matrix.filter(|_| builder.code[operands[0]].op != pseudo::POINTER_TO) {
            operands[0] = builder.pointer_to(operands[0], matrix.component);
        }
        self.core(op, self.result, &operands)
    }

    fn check_matrix_memory(
        &mut self,
        pointer: Id,
        stores: bool,
        layout: Option<u64>,
        access: Option<u64>,
    ) -> Result<()> {
        const PLAIN: MemoryAccess =
            MemoryAccess::Volatile.union(MemoryAccess::Aligned).union(MemoryAccess::Nontemporal);
        if stores && self.storage(pointer) == Some(StorageClass::UniformConstant) {
            return Err(self.refused("it stores to constant memory"));
        }
        if access.is_some_and(|mask| mask & !u64::from(PLAIN.0) != 0) {
            return Err(self.refused("its memory operands may only be Volatile, Aligned and Nontemporal"));
        }
        match layout.map(|layout| CooperativeMatrixLayout(layout as u32)) {
            None | Some(CooperativeMatrixLayout::RowMajorKHR | CooperativeMatrixLayout::ColumnMajorKHR) => Ok(()),
            Some(CooperativeMatrixLayout::PackedINTEL) => {
                self.need_extension("the packed layout of a matrix", Extension::SPV_INTEL_joint_matrix)
            }
            Some(_) => Err(self.refused("its layout must be 0 (by rows), 1 (by columns) or 2 (packed)")),
        }
    }
}

fn signature(op: Op, parts: &[Part]) -> String {
    let word = |part: &Part| match part {
        Object => "matrix, ",
        Layout => "constant int layout, ",
        Integer => "integer, ",
    };
    let result = if op.results().0 { "matrix" } else { "void" };
    format!("{result} (pointer, {}integer stride)", parts.iter().map(word).collect::<String>())
}
