//! The state of one function while it is translated, and what each of its ids has become.

mod body;
mod operations;

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spivot_common::conventions::attributes::{WRAPPING, fast_math_flags};
use spivot_common::conventions::llvm_side;
use spivot_common::spirv::binary::{Id, Instruction};
use spivot_common::spirv::{Decoration, FPFastMathMode, limits};
use spivot_common::{Error, Result};
use spivot_llvm::builder::Builder;
use spivot_llvm::ir::{BlockId, TypeId, Value};

pub use self::body::{BlockState, Body};
pub use self::operations::binary_op;
use crate::Options;
use crate::layout::Layout;
use crate::module::{Lists, ModuleReader, Part, Slot, decorate};

pub type Values = SmallVec<[Value; 8]>;

/// Translates the instruction that defines a lazy id. The layers above know how.
pub type ComputeLazy<'a> = fn(&mut FunctionReader<'_, 'a>, &Instruction<'a>) -> Result<()>;

/// Constants are translated by one that has no function open, in which the builder evaluates each instruction.
pub struct FunctionReader<'m, 'a> {
    pub module: ModuleReader<'m, 'a>,
    pub layout: &'a Layout<'a>,
    pub options: &'a Options,
    pub builder: &'m Builder,
    pub body: Body<'a>,
    /// What the lazy values that come from builtin variables are.
    pub builtin_parts: FxHashMap<Id, Part<'a>>,
    /// The loads of builtin variables that nothing has used.
    pub unused_loads: BTreeSet<Id>,
    /// Several ids may become one value, so the lists are attached at the end.
    pub decoration_lists: Lists,
    /// `Entry::slot`, less `first_slot`, indexes this.
    slots: Vec<Slot>,
    first_slot: u32,
    compute: ComputeLazy<'a>,
}

impl<'m, 'a> FunctionReader<'m, 'a> {
    pub fn new(module: ModuleReader<'m, 'a>, slots: Range<u32>, compute: ComputeLazy<'a>) -> Self {
        Self {
            layout: module.layout,
            options: module.options,
            builder: module.builder,
            module,
            body: Body::default(),
            builtin_parts: FxHashMap::default(),
            unused_loads: BTreeSet::new(),
            decoration_lists: Lists::default(),
            first_slot: slots.start,
            slots: vec![Slot::Empty; slots.len()],
            compute,
        }
    }

    /// Gives what an id has become. An id of another function is empty.
    #[inline(always)]
    pub fn slot(&self, id: Id) -> Slot {
        match self.layout.entry(id) {
            entry if entry.block == 0 => self.module.global_slot(id),
            entry => self.slots.get(entry.slot.wrapping_sub(self.first_slot) as usize).copied().unwrap_or(Slot::Empty),
        }
    }

    /// The id must be one that the module defines. That of another function stays empty.
    #[inline]
    pub fn set_slot(&mut self, id: Id, slot: Slot) {
        match self.layout.entry(id) {
            entry if entry.block == 0 => self.module.set_global_slot(id, slot),
            entry => {
                if let Some(own) = self.slots.get_mut(entry.slot.wrapping_sub(self.first_slot) as usize) {
                    *own = slot;
                }
            }
        }
    }

    /// The value of an operand, which must be available at the present place.
    #[inline(always)]
    pub fn value(&mut self, id: Id) -> Result<Value> {
        if let Some(value) = self.near_value(id) { Ok(value) } else { self.distant_value(id) }
    }

    /// The value of an operand, if the first or the present block has defined it.
    #[inline(always)]
    pub fn near_value(&self, id: Id) -> Option<Value> {
        let entry = self.layout.entry(id);
        match self.slots.get(entry.slot.wrapping_sub(self.first_slot) as usize) {
            Some(&Slot::Value(value)) if self.body.is_first_or_current(entry.block) => Some(value),
            _ => None,
        }
    }

    #[inline(never)]
    fn distant_value(&mut self, id: Id) -> Result<Value> {
        match self.slot(id) {
            Slot::Value(value) | Slot::Compound { value, .. } if self.body.sees(self.layout.entry(id).block) => {
                Ok(value)
            }
            Slot::Lazy if self.body.is_open() => self.compute_lazy(id),
            _ => Err(self.unavailable(id)),
        }
    }

    pub fn values(&mut self, ids: &[Id]) -> Result<Values> {
        let mut values = Values::new();
        for &id in ids {
            values.push(self.value(id)?);
        }
        Ok(values)
    }

    /// The value of a global, or of an id in the present function that has been translated, wherever it lies.
    pub fn value_so_far(&self, id: Id) -> Option<Value> {
        self.slot(id).value()
    }

    /// Makes a new LLVM instruction the result of `inst`: checks its type, names it and applies its decorations.
    #[inline(never)]
    pub fn define(&mut self, inst: &Instruction<'a>, value: Value) -> Result<()> {
        self.define_as(inst, value, self.module.llvm_type(inst.ty)?)
    }

    /// Works like [`Self::define`] for a caller that has looked up the result type of `inst`.
    #[inline(always)]
    pub fn define_as(&mut self, inst: &Instruction<'a>, value: Value, ty: TypeId) -> Result<()> {
        let entry = self.layout.entry(inst.id);
        // Most results are plain ones of the present function, and need only their slot.
        if !entry.has_notes()
            && entry.block != 0
            && self.builder.type_of(value) == ty
            && let Some(slot @ Slot::Empty) = self.slots.get_mut(entry.slot.wrapping_sub(self.first_slot) as usize)
        {
            *slot = if ty == TypeId::VOID { Slot::Nothing } else { Slot::Value(value) };
            return Ok(());
        }
        self.define_fully(inst, value)
    }

    #[inline(never)]
    fn define_fully(&mut self, inst: &Instruction<'a>, value: Value) -> Result<()> {
        if !self.bind(inst, value)? {
            return Ok(());
        }
        if let Some(name) = self.module.name(inst.id) {
            self.builder.name(value, name);
        }
        if self.module.decorations(inst.id).is_empty() { Ok(()) } else { self.decorate(inst.id, value) }
    }

    /// Works like [`Self::define`] for a value that exists already, and so must not get flags.
    pub fn define_alias(&mut self, inst: &Instruction<'a>, value: Value) -> Result<()> {
        if self.bind(inst, value)? && !self.module.decorations(inst.id).is_empty() {
            self.carry_decorations(inst.id, value)?;
        }
        Ok(())
    }

    /// Leaves an instruction untranslated until its result is used. Its operands must be module-level or lazy.
    pub fn define_lazy(&mut self, inst: &Instruction<'a>) {
        self.set_slot(inst.id, Slot::Lazy);
    }

    #[inline(always)]
    pub fn is_lazy(&self, id: Id) -> bool {
        matches!(self.slot(id), Slot::Lazy)
    }

    /// Returns whether the value is one of the present function, to be named and decorated.
    #[inline]
    fn bind(&mut self, inst: &Instruction<'a>, value: Value) -> Result<bool> {
        let ty = self.module.llvm_type(inst.ty)?;
        if self.builder.type_of(value) != ty {
            return Err(Error::invalid(format!("the result type %{} does not follow from the operands", inst.ty)));
        }
        if self.is_lazy(inst.id) {
            self.body.computed.insert(inst.id, value);
            return Ok(false);
        }
        self.set_slot(inst.id, if ty == TypeId::VOID { Slot::Nothing } else { Slot::Value(value) });
        Ok(self.body.is_open())
    }

    fn decorate(&mut self, id: Id, value: Value) -> Result<()> {
        for decorated in self.module.decorations(id) {
            match decorated.kind {
                Decoration::FPFastMathMode => {
                    self.builder.add_flags(value, fast_math_flags(FPFastMathMode(decorated.operand(0)?)))
                }
                kind => self.builder.add_flags(value, llvm_side(WRAPPING, kind).unwrap_or_default()),
            }
        }
        self.carry_decorations(id, value)
    }

    #[cold]
    fn compute_lazy(&mut self, id: Id) -> Result<Value> {
        if let Some(&value) = self.body.computed.get(&id) {
            return Ok(value);
        }
        let inst = self.module.definition(id)?;
        self.module.state.budget.spend(1 + inst.operands.len() as u64)?;
        let position = self.builder.position();
        self.builder.move_before_terminator(BlockId::ENTRY);
        self.in_chain(|reader| (reader.compute)(reader, &inst)).map_err(|error| inst.locate(error))?;
        self.builder.move_to(position);
        self.body.computed.get(&id).copied().ok_or_else(|| Error::invalid(format!("%{id} has no value")))
    }

    /// Runs one step of a recursion whose depth the input chooses.
    pub fn in_chain<T>(&mut self, step: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        limits::CHAIN.check(self.module.state.chain + 1)?;
        self.module.state.chain += 1;
        let result = step(self);
        self.module.state.chain -= 1;
        result
    }

    #[cold]
    fn unavailable(&self, id: Id) -> Error {
        let inst = match self.module.definition(id) {
            Ok(inst) => inst,
            Err(error) => return error,
        };
        let fault = match self.slot(id) {
            Slot::Lazy => return Error::unsupported(format!("%{id} ({:?}) is no constant in LLVM IR", inst.op)),
            _ if !self.body.owns(self.layout.entry(id).block) => "belongs to another function",
            Slot::Value(_) | Slot::Compound { .. } => "is not defined on every path to this use",
            Slot::Empty | Slot::Waiting if inst.ty != 0 => "is used before its definition",
            _ => "is not a value",
        };
        Error::invalid(format!("%{id} ({:?} at word {}) {fault}", inst.op, inst.offset))
    }

    /// The decorations that become metadata, attributes or annotations.
    fn carry_decorations(&mut self, id: Id, value: Value) -> Result<()> {
        decorate(&mut self.module, id, value, value.constant().is_none().then_some(&mut self.decoration_lists))
    }
}
