//! The state of a translation, and what each id has become.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spivot_common::spirv::binary::{Id, Instruction};
use spivot_common::spirv::{Decoration, FPFastMathMode, Op};
use spivot_common::{Error, Result};
use spivot_llvm::build::Builder;
use spivot_llvm::ir::{Flags, TypeId, Value};

use crate::body::Body;
use crate::functions::Function;
use crate::layout::{Decorated, Layout};
use crate::limits::{self, Budget};
use crate::types::Types;
use crate::{Options, builtins, debug, extensions, intrinsics};

pub type Values = SmallVec<[Value; 8]>;

pub struct Reader<'a> {
    pub layout: &'a Layout<'a>,
    pub builder: &'a Builder,
    pub options: &'a Options,
    pub budget: Budget,
    pub types: Types<'a>,
    /// In the order of `layout.functions`.
    pub functions: Vec<Function<'a>>,
    /// The function that is being translated.
    pub body: Body<'a>,
    pub intrinsics: intrinsics::State,
    pub builtins: builtins::State<'a>,
    pub debug: debug::State<'a>,
    pub extensions: extensions::State,
    /// The names that the linker sees, and whether the module defines them.
    pub symbols: FxHashMap<&'a [u8], bool>,
    /// How many declarations wait for the one that is being translated.
    pub chain: u64,
    /// By `layout.row`.
    slots: Vec<Slot>,
    verifier_requested: bool,
}

#[derive(Clone, Copy)]
pub enum Slot {
    /// Not reached yet.
    Empty,
    /// A declaration that waits for its operands.
    Waiting,
    /// Translated, but to nothing that has a value.
    Nothing,
    Type(u32),
    Value(Value),
    /// A constant that is made of others. `elements` counts a shared part once for each use.
    Compound {
        value: Value,
        elements: u32,
        depth: u16,
    },
    /// A module-level value that LLVM has no constant for. Each function that uses it computes it at its entry.
    Lazy,
    Set(ExtendedSet),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExtendedSet {
    OpenCl,
    /// Debug information, or a set whose name starts with `NonSemantic.`.
    NonSemantic,
    Unknown,
}

impl<'a> Reader<'a> {
    pub fn new(layout: &'a Layout<'a>, builder: &'a Builder, options: &'a Options) -> Self {
        Self {
            layout,
            builder,
            options,
            budget: Budget::for_words(layout.binary.words().len()),
            types: Types::default(),
            functions: Vec::new(),
            body: Body::default(),
            intrinsics: Default::default(),
            builtins: Default::default(),
            debug: Default::default(),
            extensions: Default::default(),
            symbols: FxHashMap::default(),
            chain: 0,
            slots: vec![Slot::Empty; layout.row_count()],
            verifier_requested: false,
        }
    }

    pub fn translate(&mut self) -> Result<()> {
        self.set_target()?;
        self.check_specializations()?;
        self.import_sets()?;
        let kernels = self.plan_functions()?;
        self.translate_globals()?;
        self.declare_functions()?;
        self.translate_kernels(&kernels)?;
        debug::begin(self);
        for index in 0..self.functions.len() {
            self.translate_body(index)?;
        }
        builtins::declare_unread_variables(self)?;
        self.describe_module()?;
        extensions::finish(self)?;
        debug::finish(self)
    }

    /// Tells whether the verifier must run.
    pub fn finish(self) -> bool {
        self.verifier_requested
    }

    /// For whoever builds something from the input that the builder cannot check, such as debug information.
    pub fn request_verifier(&mut self) {
        self.verifier_requested = true;
    }

    #[inline]
    pub fn slot(&self, id: Id) -> Slot {
        self.slots[self.layout.row(id)]
    }

    /// The id must be one that the module defines.
    #[inline]
    pub fn set_slot(&mut self, id: Id, slot: Slot) {
        let row = self.layout.row(id);
        debug_assert_ne!(row, 0);
        self.slots[row] = slot;
    }

    /// The value of an operand, which must be available at the present place.
    #[inline]
    pub fn value(&mut self, id: Id) -> Result<Value> {
        match self.slot(id) {
            Slot::Value(value) | Slot::Compound { value, .. } if self.body.sees(self.layout.entry(id).block) => {
                Ok(value)
            }
            Slot::Lazy if self.body.is_open() => self.compute_lazy(id),
            _ => Err(self.unavailable(id)),
        }
    }

    pub fn values(&mut self, ids: &[Id]) -> Result<Values> {
        ids.iter().map(|&id| self.value(id)).collect()
    }

    /// The value of a global, or of an id in the present function that has been translated, wherever it lies.
    pub fn value_so_far(&self, id: Id) -> Option<Value> {
        match self.slot(id) {
            Slot::Value(value) | Slot::Compound { value, .. } if self.body.owns(self.layout.entry(id).block) => {
                Some(value)
            }
            _ => None,
        }
    }

    /// The zero-extended value of an integer or boolean constant, after specialization.
    pub fn integer(&self, id: Id) -> Result<u64> {
        let number = self.value_so_far(id).and_then(|value| self.builder.integer_of(value));
        number.ok_or_else(|| Error::invalid(format!("%{id} is not an integer constant")))
    }

    /// Like [`Self::integer`], for a number that must fit a word.
    pub fn word(&self, id: Id) -> Result<u32> {
        u32::try_from(self.integer(id)?).map_err(|_| Error::invalid(format!("the constant %{id} is too large")))
    }

    /// The text of an `OpString`.
    pub fn string(&self, id: Id) -> Result<&'a [u8]> {
        match self.definition(id)? {
            inst if inst.op == Op::String => Ok(inst.string(0)?.0),
            _ => Err(Error::invalid(format!("%{id} is not a string"))),
        }
    }

    pub fn definition(&self, id: Id) -> Result<Instruction<'a>> {
        self.layout.definition(id)
    }

    pub fn name(&self, id: Id) -> Option<&'a [u8]> {
        self.layout.name(id)
    }

    pub fn decorations(&self, id: Id) -> &'a [Decorated<'a>] {
        self.layout.decorations(id)
    }

    pub fn decoration(&self, id: Id, kind: Decoration) -> Option<&'a Decorated<'a>> {
        self.layout.decoration(id, kind)
    }

    /// Makes a new LLVM instruction the result of `inst`: checks its type, names it and applies its decorations.
    #[inline]
    pub fn define(&mut self, inst: &Instruction<'a>, value: Value) -> Result<()> {
        if !self.bind(inst, value)? {
            return Ok(());
        }
        if let Some(name) = self.name(inst.id) {
            self.builder.name(value, name);
        }
        if self.decorations(inst.id).is_empty() { Ok(()) } else { self.decorate(inst.id, value) }
    }

    /// Like [`Self::define`], for a value that exists already and so must not get flags.
    pub fn define_alias(&mut self, inst: &Instruction<'a>, value: Value) -> Result<()> {
        if self.bind(inst, value)? && !self.decorations(inst.id).is_empty() {
            extensions::decorate(self, inst.id, value)?;
        }
        Ok(())
    }

    /// Leaves an instruction untranslated until its result is used. Its operands must be module-level or lazy.
    pub fn define_lazy(&mut self, inst: &Instruction<'a>) {
        self.set_slot(inst.id, Slot::Lazy);
    }

    pub fn is_lazy(&self, id: Id) -> bool {
        matches!(self.slot(id), Slot::Lazy)
    }

    /// Returns whether the value is one of the present function, to be named and decorated.
    #[inline]
    fn bind(&mut self, inst: &Instruction<'a>, value: Value) -> Result<bool> {
        let ty = self.llvm_type(inst.ty)?;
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
        for decorated in self.decorations(id) {
            match decorated.kind {
                Decoration::NoSignedWrap => self.builder.add_flags(value, Flags::NO_SIGNED_WRAP),
                Decoration::NoUnsignedWrap => self.builder.add_flags(value, Flags::NO_UNSIGNED_WRAP),
                Decoration::FPFastMathMode => self.builder.add_flags(value, fast_math(decorated.operand(0)?)),
                _ => {}
            }
        }
        extensions::decorate(self, id, value)
    }

    fn compute_lazy(&mut self, id: Id) -> Result<Value> {
        if let Some(&value) = self.body.computed.get(&id) {
            return Ok(value);
        }
        let inst = self.definition(id)?;
        self.budget.spend(1 + inst.operands.len() as u64)?;
        let position = self.builder.position();
        self.builder.move_before_terminator(self.body.entry());
        self.in_chain(|reader| reader.compute_constant(&inst)).map_err(|error| inst.locate(error))?;
        self.builder.move_to(position);
        self.body.computed.get(&id).copied().ok_or_else(|| Error::invalid(format!("%{id} has no value")))
    }

    /// Runs one step of a recursion whose depth the input chooses.
    pub fn in_chain<T>(&mut self, step: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        limits::CHAIN.check(self.chain + 1)?;
        self.chain += 1;
        let result = step(self);
        self.chain -= 1;
        result
    }

    #[cold]
    fn unavailable(&self, id: Id) -> Error {
        let inst = match self.definition(id) {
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
}

pub fn fast_math(mask: u32) -> Flags {
    const FLAGS: [(FPFastMathMode, Flags); 8] = [
        (FPFastMathMode::NotNaN, Flags::NO_NANS),
        (FPFastMathMode::NotInf, Flags::NO_INFINITIES),
        (FPFastMathMode::NSZ, Flags::NO_SIGNED_ZEROS),
        (FPFastMathMode::AllowRecip, Flags::ALLOW_RECIPROCAL),
        (FPFastMathMode::Fast, Flags::FAST),
        (FPFastMathMode::AllowContract, Flags::ALLOW_CONTRACTION),
        (FPFastMathMode::AllowReassoc, Flags::ALLOW_REASSOCIATION),
        (FPFastMathMode::AllowTransform, Flags::ALLOW_REASSOCIATION.union(Flags::ALLOW_CONTRACTION)),
    ];
    let set = FLAGS.iter().filter(|(bit, _)| FPFastMathMode(mask).contains(*bit));
    set.map(|&(_, flag)| flag).collect()
}
