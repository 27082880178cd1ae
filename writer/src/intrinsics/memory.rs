//! Copying and filling memory.

use spivot_common::Result;
use spivot_common::spirv::{MemoryAccess, Op, StorageClass};
use spivot_llvm::ir::{Attr, IntOp, IntPredicate, TypeId, Value};

use super::integer::IntegerIntrinsic;
use crate::builder::{Int, MemoryOptions};
use crate::code::{Id, Ty};
use crate::function::FunctionLowerer;

/// A fill of at most this many units needs no loop.
const MAX_UNROLLED_UNITS: u64 = 8;

#[derive(Clone, Copy)]
pub enum MemoryIntrinsic {
    Copy,
    Move,
    Fill,
    FillWithPattern,
    /// It loads from consecutive addresses, or from a vector of them.
    MaskedLoad {
        expands: bool,
    },
    MaskedStore {
        compresses: bool,
    },
    MaskPointer,
    Histogram(Option<IntegerIntrinsic>),
    LoadMatrix,
    StoreMatrix,
}

/// A length as a number of equal integers.
struct Units {
    int: Int,
    count: Id,
    options: MemoryOptions,
}

impl FunctionLowerer<'_, '_> {
    pub(super) fn lower_memory_intrinsic(
        &mut self,
        intrinsic: MemoryIntrinsic,
        ty: TypeId,
        arguments: &[Value],
    ) -> Result<Option<Id>> {
        use MemoryIntrinsic::*;
        match intrinsic {
            Copy | Move | Fill | FillWithPattern if self.module.integer(arguments[2]) == Some(0) => {}
            Copy => self.copy(arguments)?,
            Move => self.move_overlapping(arguments)?,
            Fill => self.fill(arguments)?,
            FillWithPattern => self.fill_with_pattern(arguments)?,
            MaskedLoad { expands } => return self.masked_load(ty, arguments, expands).map(Some),
            MaskedStore { compresses } => self.masked_store(arguments, compresses)?,
            Histogram(update) => self.histogram(update, arguments)?,
            LoadMatrix => return self.load_matrix(ty, arguments).map(Some),
            StoreMatrix => self.store_matrix(arguments)?,
            MaskPointer => {
                let mask = self.int_of(self.type_of(arguments[1]), 1);
                return self
                    .lanewise(ty, arguments, |this, ids, _| Ok(this.builder.mask_pointer(ids[0], mask, ids[1])))
                    .map(Some);
            }
        }
        Ok(None)
    }

    pub(super) fn argument_alignment(&self, index: usize) -> u64 {
        self.argument_attributes(index).and_then(|attributes| attributes.number(Attr::Align)).unwrap_or(1)
    }

    /// For `memcpy`, `memmove` and `memset`, whose first arguments are this many pointers.
    fn transfer_options(&self, arguments: &[Value], pointers: usize) -> MemoryOptions {
        let alignment = (0..pointers).map(|index| self.argument_alignment(index)).min().unwrap_or(1);
        let mut options = self.memory_options(alignment, self.current().flags);
        if self.module.integer(arguments[3]) == Some(1) {
            options.access |= MemoryAccess::Volatile;
        }
        options
    }

    fn destination(&mut self, pointer: Value) -> Result<Id> {
        self.pointer(pointer).map(|pointer| self.builder.writable(pointer))
    }

    pub(super) fn as_size(&mut self, length: Value) -> Result<Id> {
        if let Some(known) = self.module.integer(length) {
            return Ok(self.builder.constant(self.builder.size_type, known));
        }
        let (int, value) = (self.int_of(self.type_of(length), 1), self.value(length)?);
        Ok(self.builder.int_resize(int, self.module.types.pointer_bits, false, value))
    }

    fn copy(&mut self, arguments: &[Value]) -> Result<()> {
        let (target, source) = (self.destination(arguments[0])?, self.pointer(arguments[1])?);
        let is_standard = self.int_of(self.type_of(arguments[2]), 1).is_standard();
        let length = if is_standard { self.value(arguments[2])? } else { self.as_size(arguments[2])? };
        if self.builder.code[length].op != Op::Undef {
            let [mask, alignment] = self.transfer_options(arguments, 2).operands();
            self.builder.emit(
                Op::CopyMemorySized,
                Ty::VOID,
                &[target.into(), source.into(), length.into(), mask, alignment],
            );
        }
        Ok(())
    }

    /// The widest that the alignment and a constant length allow.
    fn units(&mut self, length: Value, options: MemoryOptions) -> Result<Units> {
        let known = self.module.integer(length);
        let size: u64 = known.map_or(1, |known| 1 << (known | options.alignment | 4).trailing_zeros());
        let count = match known {
            Some(known) => self.builder.constant(self.builder.size_type, known / size),
            None => self.as_size(length)?,
        };
        Ok(Units { int: Int::scalar(8 * size as u32), count, options: MemoryOptions { alignment: size, ..options } })
    }

    /// Runs `visit` for each index below `count`.
    fn for_each_index(&mut self, count: Id, mut visit: impl FnMut(&mut Self, Id) -> Result<()>) -> Result<()> {
        let size = self.builder.size_int();
        let zero = self.builder.int_constant(size, 0);
        let run = |this: &mut Self| {
            let mut outcome = Ok(());
            this.repeat([zero], |this, [index]| {
                outcome = visit(this, index);
                let next = this.builder.int_op_with(IntOp::Add, size, index, 1);
                ([next], this.builder.int_compare(IntPredicate::Ult, size, next, count))
            });
            outcome
        };
        if self.builder.code.known_bits(count).is_some() {
            return { run }(self);
        }
        let has_any = self.builder.int_compare(IntPredicate::Ne, size, count, zero);
        self.when(has_any, run)
    }

    fn fill(&mut self, arguments: &[Value]) -> Result<()> {
        let (target, byte) = (self.destination(arguments[0])?, self.value(arguments[1])?);
        let Units { int, count, options } = self.units(arguments[2], self.transfer_options(arguments, 1))?;
        let ty = self.builder.int_type(int);
        let ones = u64::MAX / 0xFF;
        let value = match self.builder.code.known_bits(byte) {
            Some(byte) => self.builder.constant(ty, byte * ones),
            None if ty == Ty::U8 => byte,
            None => {
                let widened = self.builder.int_resize(Int::scalar(8), int.bits, false, byte);
                self.builder.int_op_with(IntOp::Mul, int, widened, ones as i64)
            }
        };
        let store = |this: &mut Self, index: Id| {
            let at = this.builder.access_chain(ty, target, &[index], true);
            this.builder.store_direct(at, value, options);
            Ok(())
        };
        match self.builder.code.known_bits(count) {
            Some(count @ ..=MAX_UNROLLED_UNITS) => (0..count).try_for_each(|index| {
                let index = self.builder.constant(self.builder.size_type, index);
                store(self, index)
            }),
            _ => self.for_each_index(count, store),
        }
    }

    fn fill_with_pattern(&mut self, arguments: &[Value]) -> Result<()> {
        let (target, pattern, count) =
            (self.destination(arguments[0])?, self.value(arguments[1])?, self.as_size(arguments[2])?);
        let ty = self.type_of(arguments[1]);
        let (unit, options) =
            (self.memory_type(ty)?, self.transfer_options(arguments, 1).at_offset(self.module.types[ty].size));
        self.for_each_index(count, |this, index| {
            let at = this.builder.access_chain(unit, target, &[index], true);
            this.store(ty, at, pattern, options)
        })
    }

    /// Backwards if the target lies above the source.
    fn move_overlapping(&mut self, arguments: &[Value]) -> Result<()> {
        let (target, source) = (self.destination(arguments[0])?, self.pointer(arguments[1])?);
        let storages = [target, source].map(|pointer| self.builder.storage_of(pointer));
        let is_mixed = storages[0] != storages[1];
        let is_apart =
            storages[1] == StorageClass::UniformConstant || is_mixed && !storages.contains(&StorageClass::Generic);
        if is_apart {
            return self.copy(arguments);
        }
        let Units { int, count, options } = self.units(arguments[2], self.transfer_options(arguments, 2))?;
        let (ty, size, generic) = (
            self.builder.int_type(int),
            self.builder.size_int(),
            self.builder.code.types.pointer(StorageClass::Generic),
        );
        let [above, below] = [target, source].map(|pointer| {
            let comparable = if is_mixed { self.builder.cast_pointer(pointer, generic) } else { pointer };
            self.builder.pointer_to_int(size.bits, comparable)
        });
        let goes_backwards = self.builder.int_compare(IntPredicate::Ugt, size, above, below);
        let last = self.builder.int_op_with(IntOp::Sub, size, count, 1);
        self.for_each_index(count, |this, step| {
            let from_end = this.builder.int_op(IntOp::Sub, size, last, step);
            let index = this.builder.select(goes_backwards, from_end, step);
            let [to, from] = [target, source].map(|pointer| this.builder.access_chain(ty, pointer, &[index], true));
            let value = this.builder.load_direct(ty, from, options);
            this.builder.store_direct(to, value, options);
            Ok(())
        })
    }
}
