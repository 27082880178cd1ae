//! Appends instructions to the current block, and computes with numbers of any width and format.
//!
//! The builder sees only the [`Code`] and the [`Target`], never the LLVM module. Where the target lacks a type, the
//! builder expands the operation: adding two `i128`s, say, becomes two 64-bit additions and a carry.

mod atomic;
mod bits;
mod budget;
mod composites;
mod convert;
mod float;
mod flow;
mod integer;
mod integer_functions;
mod memory;
mod pointers;
mod wide;

use rustc_hash::FxHashMap;
use spivot_common::consumer::{Extension, Target};
use spivot_common::spirv::{ClOp, Op};

pub use self::atomic::Atomic;
pub use self::float::{Real, Rounding};
pub use self::integer::{Holding, Int, LIMB_BITS, MAX_INT_BITS};
pub use self::memory::MemoryOptions;
use crate::code::{Code, Id, Ids, Operand, Operands, Ty, pseudo};

#[derive(Clone)]
pub struct Builder<'t> {
    pub code: Code,
    pub target: &'t Target,
    pub pointer_bits: u32,
    /// `size_t`.
    pub size_type: Ty,
    /// The instructions of the function that is being built, in order.
    pub body: Vec<Id>,
    /// Its private variables, which go to its start.
    pub variables: Vec<Id>,
    /// While set, instructions become global ones, for an initializer.
    pub in_initializer: bool,
    block: Option<Id>,
    budget: budget::Budget,
    /// The members of what `compose` has built.
    composed: FxHashMap<Id, Ids>,
}

impl<'t> Builder<'t> {
    pub fn new(target: &'t Target, pointer_bits: u32) -> Self {
        let mut code = Code::with_room();
        Self {
            size_type: code.types.int(pointer_bits),
            code,
            target,
            pointer_bits,
            body: Vec::new(),
            variables: Vec::new(),
            in_initializer: false,
            block: None,
            budget: budget::Budget::UNLIMITED,
            composed: FxHashMap::default(),
        }
    }

    pub fn finish(self) -> Code {
        self.code
    }

    #[inline]
    pub fn allows(&self, extension: Extension) -> bool {
        self.target.allows(extension)
    }

    #[inline]
    pub fn ty(&self, value: Id) -> Ty {
        self.code.ty(value)
    }

    pub fn u32(&mut self, number: u32) -> Id {
        self.code.u32(number)
    }

    /// This and the next forward to the code, so that their arguments may ask the builder for a type.
    #[inline]
    pub fn constant(&mut self, ty: Ty, bits: u64) -> Id {
        self.code.constant(ty, bits)
    }

    pub fn null(&mut self, ty: Ty) -> Id {
        self.code.null(ty)
    }

    /// An instruction without a result has the type `Ty::VOID`.
    #[inline(never)]
    pub fn emit(&mut self, op: Op, ty: Ty, operands: &[Operand]) -> Id {
        if self.in_initializer {
            return self.code.intern(op, ty, operands);
        }
        self.emit_in_body(op, ty, operands)
    }

    /// It is always inlined, so that the commonest instructions get their few operands without a call.
    #[inline(always)]
    fn emit_in_body(&mut self, op: Op, ty: Ty, operands: &[Operand]) -> Id {
        let id = self.code.create(op, ty, operands);
        self.body.push(id);
        id
    }

    /// An instruction whose operands are all ids.
    #[inline(never)]
    pub fn op(&mut self, op: Op, ty: Ty, operands: &[Id]) -> Id {
        self.emit_with_ids(op, ty, &[], operands)
    }

    /// An instruction whose operands are `leading` and then `ids`.
    #[inline(always)]
    fn emit_with_ids(&mut self, op: Op, ty: Ty, leading: &[Operand], ids: &[Id]) -> Id {
        if self.in_initializer {
            return self.intern_with_ids(op, ty, leading, ids);
        }
        let id = self.emit_in_body(op, ty, leading);
        self.code.extend_newest(ids.iter().map(|&id| Operand::Id(id)));
        id
    }

    #[cold]
    fn intern_with_ids(&mut self, op: Op, ty: Ty, leading: &[Operand], ids: &[Id]) -> Id {
        let operands: Operands = leading.iter().copied().chain(ids.iter().map(|&id| id.into())).collect();
        self.code.intern(op, ty, &operands)
    }

    /// An instruction whose result has the type of its first operand.
    #[inline]
    pub fn binary(&mut self, op: Op, left: Id, right: Id) -> Id {
        self.op(op, self.ty(left), &[left, right])
    }

    /// An instruction with a boolean result for each lane of its operands.
    pub fn test(&mut self, op: Op, operands: &[Id]) -> Id {
        let ty = self.code.types.shaped_like(Ty::BOOL, self.ty(operands[0]));
        self.op(op, ty, operands)
    }

    /// Selects between scalars, vectors or pointers. Before SPIR-V 1.4 a vector needs a condition for each lane.
    pub fn select(&mut self, mut condition: Id, if_true: Id, if_false: Id) -> Id {
        let ty = self.ty(if_true);
        if self.code.types.lanes(ty) != self.code.types.lanes(self.ty(condition)) {
            condition = self.splat(condition, self.code.types.lanes(ty));
        }
        self.op(Op::Select, ty, &[condition, if_true, if_false])
    }

    pub fn opencl(&mut self, op: ClOp, ty: Ty, operands: &[Id]) -> Id {
        self.emit_with_ids(pseudo::OPENCL, ty, &[Operand::Literal(op.0)], operands)
    }

    /// Of scalars and vectors; nothing where the type is right already.
    pub fn bitcast(&mut self, mut value: Id, ty: Ty) -> Id {
        // The IR holds 4-bit floats in `i4`, which the module need not have.
        if self.code[value].op == Op::Bitcast
            && self.code.types.scalar_bits(self.ty(value)) == 4
            && self.ty(value) != ty
        {
            value = self.code.glue(value);
            value = self.code.id_operand(value, 0);
        }
        if self.ty(value) == ty { value } else { self.op(Op::Bitcast, ty, &[value]) }
    }
}
