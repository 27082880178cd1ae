//! Atomic instructions. What SPIR-V lacks is a compare-exchange loop on the 32- or 64-bit word that holds the value.

use spivot_common::consumer::Extension;
use spivot_common::spirv::{ClOp, MemorySemantics, Op, StorageClass};
use spivot_common::{Error, Result};
use spivot_llvm::ir::{AtomicOp, Float, FloatOp, IntOp, IntPredicate, Ordering};

use super::{Builder, Int, MemoryOptions, Real};
use crate::code::{Id, Need, Ty, Type, pseudo};

/// Where and how an atomic instruction acts.
#[derive(Clone, Copy)]
pub struct Atomic {
    pub pointer: Id,
    pub scope: Id,
    pub semantics: Id,
    /// Whether the source calls a builtin for it, and so asks for just that instruction.
    pub is_builtin: bool,
}

/// The word that holds a value, and where in it the value lies if it is narrower.
#[derive(Clone, Copy)]
struct Cell {
    at: Atomic,
    word: Int,
    field: Int,
    shift: Option<Id>,
}

impl Builder<'_> {
    /// Atomic instructions take neither constant pointers nor those of unified shared memory.
    /// A pointer that is only cast to the generic storage class stays in its own, which more drivers have atomics for.
    pub fn atomic_pointer(&mut self, pointer: Id) -> Id {
        use StorageClass as S;
        let pointer = self.before_generic_cast(pointer);
        if matches!(self.storage_of(pointer), S::Function | S::Workgroup | S::Generic) {
            return pointer;
        }
        let global = self.code.types.pointer(S::CrossWorkgroup);
        self.cast_pointer(pointer, global)
    }

    /// An LLVM ordering holds for all memory.
    pub fn semantics(&mut self, ordering: Ordering) -> Id {
        use MemorySemantics as M;
        let order = match ordering {
            Ordering::NotAtomic | Ordering::Unordered | Ordering::Relaxed => return self.code.u32(0),
            Ordering::Acquire => M::Acquire,
            Ordering::Release => M::Release,
            Ordering::AcquireRelease => M::AcquireRelease,
            Ordering::SequentiallyConsistent => M::SequentiallyConsistent,
        };
        self.code.u32((order | M::WorkgroupMemory | M::CrossWorkgroupMemory).0)
    }

    /// The integer that has the bits of an atomic value.
    fn field_type(&self, ty: Ty) -> Result<Int> {
        let types = &self.code.types;
        let bits =
            if types.storage(ty).is_some() { self.pointer_bits } else { types.scalar_bits(ty) * types.lanes(ty) };
        let field = Int::scalar(bits);
        if !field.is_standard() || types.scalar_bits(ty) == 1 {
            return Err(Error::unsupported("SPIR-V has atomic operations on values of 8, 16, 32 and 64 bits only"));
        }
        Ok(field)
    }

    fn cell(&mut self, at: Atomic, ty: Ty) -> Result<Cell> {
        let field = self.field_type(ty)?;
        if field.bits >= 32 || field.bits == 16 && self.has_short_atomics() {
            return Ok(Cell { at, word: field, field, shift: None });
        }
        let (size, word) = (self.size_int(), Int::scalar(32));
        let address = self.pointer_to_int(size.bits, at.pointer);
        let within = self.int_op_with(IntOp::And, size, address, 3);
        let back = self.int_negate(size, within);
        let pointer = self.access_chain(Ty::U8, at.pointer, &[back], false);
        let within = self.int_resize(size, 32, false, within);
        let shift = self.int_op_with(IntOp::Shl, word, within, 3);
        Ok(Cell { at: Atomic { pointer, ..at }, word, field, shift: Some(shift) })
    }

    fn field_of(&mut self, cell: Cell, word: Id, ty: Ty) -> Id {
        let lowered = cell.shift.map_or(word, |shift| self.int_op(IntOp::LShr, cell.word, word, shift));
        let bits = self.int_resize(cell.word, cell.field.bits, false, lowered);
        self.scalar_from_int(bits, ty)
    }

    fn with_field(&mut self, cell: Cell, word: Id, value: Id) -> Id {
        let bits = self.scalar_to_int(value, cell.field);
        let Some(shift) = cell.shift else { return bits };
        let ones = self.int_ones(cell.word, 0, cell.field.bits);
        let mask = self.int_op(IntOp::Shl, cell.word, ones, shift);
        let others = self.int_op_with(IntOp::Xor, cell.word, mask, -1);
        let kept = self.int_op(IntOp::And, cell.word, word, others);
        let widened = self.int_resize(cell.field, cell.word.bits, false, bits);
        let placed = self.int_op(IntOp::Shl, cell.word, widened, shift);
        self.int_op(IntOp::Or, cell.word, kept, placed)
    }

    fn has_short_atomics(&self) -> bool {
        self.target.asks_for(Extension::SPV_INTEL_16bit_atomics)
    }

    fn is_native_atomic(&self, ty: Ty) -> bool {
        matches!(ty, Ty::U32 | Ty::U64 | Ty::F32 | Ty::F64)
            || self.has_short_atomics() && (ty == Ty::U16 || self.is_bfloat(ty) && self.code.types.lanes(ty) == 1)
    }

    /// Some drivers cannot load, store or exchange a `double` atomically. Only a builtin's call asks for just that.
    /// OpenCL's environments promise atomics on integers alone.
    fn is_moved_natively(&self, ty: Ty, at: Atomic) -> bool {
        let is_promised = self.target.environment.is_none() || self.code.types.is_int(ty);
        self.is_native_atomic(ty) && (ty != Ty::F64 || at.is_builtin) && is_promised
    }

    fn atomic_op(&mut self, op: Op, ty: Ty, at: Atomic, rest: &[Id]) -> Id {
        self.op(op, ty, &[&[at.pointer, at.scope, at.semantics], rest].concat())
    }

    /// OpenCL has no atomics on private memory. No other work-item can see it, so plain accesses do.
    pub fn is_private(&self, mut pointer: Id) -> bool {
        while matches!(
            self.code[pointer].op,
            Op::PtrCastToGeneric | Op::PtrAccessChain | Op::InBoundsPtrAccessChain | pseudo::POINTER_TO
        ) {
            pointer = self.code.uses(pointer).next().expect("it has a base");
        }
        self.storage_of(pointer) == StorageClass::Function
    }

    fn update_privately(&mut self, pointer: Id, ty: Ty, change: impl FnOnce(&mut Self, Id) -> Id) -> Id {
        let old = self.load_direct(ty, pointer, MemoryOptions::aligned(1));
        let new = change(self, old);
        self.store_direct(pointer, new, MemoryOptions::aligned(1));
        old
    }

    pub fn atomic_load(&mut self, ty: Ty, at: Atomic) -> Result<Id> {
        if self.is_private(at.pointer) {
            self.field_type(ty)?;
            return Ok(self.load_direct(ty, at.pointer, MemoryOptions::aligned(1)));
        }
        if self.is_moved_natively(ty, at) {
            return Ok(self.atomic_op(Op::AtomicLoad, ty, at, &[]));
        }
        let cell = self.cell(at, ty)?;
        let word_type = self.int_type(cell.word);
        let word = self.atomic_op(Op::AtomicLoad, word_type, cell.at, &[]);
        Ok(self.field_of(cell, word, ty))
    }

    pub fn atomic_store(&mut self, at: Atomic, value: Id) -> Result<()> {
        let ty = self.code.ty(value);
        if self.is_private(at.pointer) {
            self.field_type(ty)?;
            self.store_direct(at.pointer, value, MemoryOptions::aligned(1));
            return Ok(());
        }
        if self.is_moved_natively(ty, at) {
            self.atomic_op(Op::AtomicStore, Ty::VOID, at, &[value]);
            return Ok(());
        }
        let cell = self.cell(at, ty)?;
        if cell.shift.is_some() {
            self.update(cell, ty, |_, _| value);
        } else {
            let bits = self.scalar_to_int(value, cell.word);
            self.atomic_op(Op::AtomicStore, Ty::VOID, at, &[bits]);
        }
        Ok(())
    }

    /// Returns what the value was. `failure` is the semantics for when that is not the expected one.
    pub fn compare_exchange(&mut self, at: Atomic, failure: Id, expected: Id, desired: Id) -> Result<Id> {
        let ty = self.code.ty(desired);
        if self.is_private(at.pointer) {
            let int = self.field_type(ty)?;
            return Ok(self.update_privately(at.pointer, ty, |this, old| {
                let [found, wanted] = [old, expected].map(|value| this.scalar_to_int(value, int));
                let matches = this.int_compare(IntPredicate::Eq, int, found, wanted);
                this.choose(matches, desired, old)
            }));
        }
        let cell = self.cell(at, ty)?;
        let word_type = self.int_type(cell.word);
        let attempt = |this: &mut Self, around: Id| {
            let [desired, expected] = [desired, expected].map(|value| this.with_field(cell, around, value));
            (this.atomic_op(Op::AtomicCompareExchange, word_type, cell.at, &[failure, desired, expected]), expected)
        };
        if cell.shift.is_none() {
            let (found, _) = attempt(self, expected);
            return Ok(self.field_of(cell, found, ty));
        }
        let initial = self.peek(cell);
        let [found] = self.repeat([initial], |this, [around]| {
            let (found, expected_word) = attempt(this, around);
            let failed = this.int_compare(IntPredicate::Ne, cell.word, found, expected_word);
            let as_if_expected = this.with_field(cell, found, expected);
            let neighbours_changed = this.int_compare(IntPredicate::Eq, cell.word, found, as_if_expected);
            ([found], this.and(failed, neighbours_changed))
        });
        Ok(self.field_of(cell, found, ty))
    }

    fn peek(&mut self, cell: Cell) -> Id {
        let (word_type, semantics) = (self.int_type(cell.word), self.semantics(Ordering::Relaxed));
        self.atomic_op(Op::AtomicLoad, word_type, Atomic { semantics, ..cell.at }, &[])
    }

    /// Replaces the value by what `change` makes of it, and returns what it was.
    fn update(&mut self, cell: Cell, ty: Ty, change: impl FnOnce(&mut Self, Id) -> Id) -> Id {
        let (initial, relaxed) = (self.peek(cell), self.semantics(Ordering::Relaxed));
        let [found] = self.repeat([initial], |this, [assumed]| {
            let old = this.field_of(cell, assumed, ty);
            let new = change(this, old);
            let desired = this.with_field(cell, assumed, new);
            let found =
                this.atomic_op(Op::AtomicCompareExchange, this.code.ty(assumed), cell.at, &[relaxed, desired, assumed]);
            ([found], this.int_compare(IntPredicate::Ne, cell.word, found, assumed))
        });
        self.field_of(cell, found, ty)
    }

    /// `atomicrmw`, of any operation and type. Returns what the value was.
    pub fn read_modify_write(&mut self, op: AtomicOp, at: Atomic, value: Id) -> Result<Id> {
        use AtomicOp::*;
        let ty = self.code.ty(value);
        if self.is_private(at.pointer) {
            self.field_type(ty)?;
            return Ok(self.update_privately(at.pointer, ty, |this, old| this.combine(op, old, value)));
        }
        if let Some(opcode) = self.native_read_modify_write(op, ty, at) {
            let value = if op == FSub { self.negate(value) } else { value };
            return Ok(self.atomic_op(opcode, ty, at, &[value]));
        }
        let cell = self.cell(at, ty)?;
        if matches!(op, And | Or | Xor) && cell.shift.is_some() {
            let neutral = self.int_constant(cell.word, if op == And { -1 } else { 0 });
            let operand = self.with_field(cell, neutral, value);
            let old = self.read_modify_write(op, cell.at, operand)?;
            return Ok(self.field_of(cell, old, ty));
        }
        if op == Exchange && cell.shift.is_none() {
            let bits = self.scalar_to_int(value, cell.word);
            let old = self.atomic_op(Op::AtomicExchange, self.code.ty(bits), at, &[bits]);
            return Ok(self.scalar_from_int(old, ty));
        }
        Ok(self.update(cell, ty, |this, old| this.combine(op, old, value)))
    }

    fn native_read_modify_write(&mut self, op: AtomicOp, ty: Ty, at: Atomic) -> Option<Op> {
        use AtomicOp::*;
        use Extension::*;
        let is_float = matches!(ty, Ty::F16 | Ty::F32 | Ty::F64);
        let has_min_max = is_float && self.allows(SPV_EXT_shader_atomic_float_min_max);
        let is_half_vector = matches!(self.code.types[ty], Type::Vector(Ty::F16, 2 | 4))
            && self.allows(SPV_NV_shader_atomic_fp16_vector);
        let has_bfloat = self.is_bfloat(ty)
            && self.code.types.lanes(ty) == 1
            && (self.has_short_atomics() || self.target.asks_for(SPV_INTEL_shader_atomic_bfloat16));
        Some(match op {
            FAdd | FSub if has_bfloat && self.allows(SPV_EXT_shader_atomic_float_add) => {
                self.code.need(Need::Extension(SPV_EXT_shader_atomic_float_add));
                Op::AtomicFAddEXT
            }
            FMax | FMin if has_bfloat && self.allows(SPV_EXT_shader_atomic_float_min_max) => {
                self.code.need(Need::Extension(SPV_EXT_shader_atomic_float_min_max));
                if op == FMax { Op::AtomicFMaxEXT } else { Op::AtomicFMinEXT }
            }
            FAdd | FSub if is_half_vector => Op::AtomicFAddEXT,
            FMax if is_half_vector => Op::AtomicFMaxEXT,
            FMin if is_half_vector => Op::AtomicFMinEXT,
            FAdd | FSub if ty == Ty::F16 && self.allows(SPV_EXT_shader_atomic_float16_add) => {
                self.code.need(Need::Extension(SPV_EXT_shader_atomic_float_add));
                Op::AtomicFAddEXT
            }
            FMax if has_min_max => Op::AtomicFMaxEXT,
            FMin if has_min_max => Op::AtomicFMinEXT,
            _ if !self.is_native_atomic(ty) => return None,
            FAdd | FSub if is_float && self.allows(SPV_EXT_shader_atomic_float_add) => Op::AtomicFAddEXT,
            Exchange if self.is_moved_natively(ty, at) => Op::AtomicExchange,
            Add => Op::AtomicIAdd,
            Sub => Op::AtomicISub,
            And => Op::AtomicAnd,
            Or => Op::AtomicOr,
            Xor => Op::AtomicXor,
            SMax => Op::AtomicSMax,
            SMin => Op::AtomicSMin,
            UMax => Op::AtomicUMax,
            UMin => Op::AtomicUMin,
            _ => return None,
        })
    }

    fn combine(&mut self, op: AtomicOp, old: Id, value: Id) -> Id {
        use AtomicOp::*;
        use IntPredicate::*;
        let types = &self.code.types;
        let ty = self.code.ty(value);
        let int = Int { bits: types.scalar_bits(ty), lanes: types.lanes(ty) };
        // The only float that is held in an integer is bfloat.
        let float = match types[types.scalar(ty)] {
            Type::Float(16, None) => Float::Half,
            Type::Float(32, _) => Float::Single,
            Type::Float(64, _) => Float::Double,
            _ => Float::BFloat,
        };
        let real = Real { float, lanes: int.lanes };
        let keep_old_if = |this: &mut Self, predicate, otherwise| {
            let keeps = this.int_compare(predicate, int, old, value);
            this.choose(keeps, old, otherwise)
        };
        match op {
            Exchange => value,
            Add => self.int_op(IntOp::Add, int, old, value),
            Sub => self.int_op(IntOp::Sub, int, old, value),
            And => self.int_op(IntOp::And, int, old, value),
            Or => self.int_op(IntOp::Or, int, old, value),
            Xor => self.int_op(IntOp::Xor, int, old, value),
            Nand => {
                let both = self.int_op(IntOp::And, int, old, value);
                self.int_op_with(IntOp::Xor, int, both, -1)
            }
            SMax => keep_old_if(self, Sgt, value),
            SMin => keep_old_if(self, Slt, value),
            UMax => keep_old_if(self, Ugt, value),
            UMin => keep_old_if(self, Ult, value),
            FAdd => self.float_op(FloatOp::Add, real, old, value),
            FSub => self.float_op(FloatOp::Sub, real, old, value),
            FMax => self.opencl_math(ClOp::fmax, real, &[old, value]),
            FMin => self.opencl_math(ClOp::fmin, real, &[old, value]),
            FMaximum | FMinimum => self.float_extreme(op == FMaximum, true, real, old, value),
            FMaximumNumber | FMinimumNumber => self.float_extreme(op == FMaximumNumber, false, real, old, value),
            IncrementWrap => {
                let (next, zero) = (self.int_op_with(IntOp::Add, int, old, 1), self.int_constant(int, 0));
                let wraps = self.int_compare(Uge, int, old, value);
                self.choose(wraps, zero, next)
            }
            // 0 wraps to the largest number, which is never below the bound.
            DecrementWrap => {
                let previous = self.int_op_with(IntOp::Sub, int, old, 1);
                let wraps = self.int_compare(Uge, int, previous, value);
                self.choose(wraps, value, previous)
            }
            SubConditional => {
                let difference = self.int_op(IntOp::Sub, int, old, value);
                keep_old_if(self, Ult, difference)
            }
            SubSaturating => self.opencl(ClOp::u_sub_sat, ty, &[old, value]),
        }
    }
}
