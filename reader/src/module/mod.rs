//! What holds for the whole module: what each id outside the functions has become, and what LLVM must declare.
//!
//! A decoration or an execution mode that LLVM has no word for is given by number, in `!spirv.Decorations` and its kin,
//! and also under its name if [`spivot_common::conventions::vendors`] has one.

mod aliasing;
mod annotations;
mod arguments;
mod builtin_variables;
mod callees;
mod decorations;
mod functions;
mod intrinsics;
mod literals;
mod modes;
mod types;
mod variables;

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use spivot_common::registry::Shape;
use spivot_common::spirv::binary::{Id, Instruction};
use spivot_common::spirv::limits::Budget;
use spivot_common::spirv::{BuiltIn, Decoration, Op};
use spivot_common::{Error, Result, Warning};
use spivot_llvm::builder::Builder;
use spivot_llvm::ir::{TypeId, Value};
use spivot_llvm::metadata::NodeId;

pub use self::aliasing::{declare_alias_lists, memory_access};
pub use self::annotations::{list_global_annotations, text_variable};
pub use self::builtin_variables::{Part, View};
pub use self::callees::{Callee, PURE, Plan, PlanKey, declare, is_defined};
pub use self::decorations::{Lists, decorate, decorate_member, decorate_parameters, may_decorate_globals};
pub use self::functions::Function;
pub use self::intrinsics::imported_name;
pub use self::modes::execution_mode;
pub use self::types::{TypeInfo, TypeKind, not_a};
pub use self::variables::Variable;
use crate::Options;
use crate::layout::{Decorated, Layout};

pub struct ModuleReader<'m, 'a> {
    pub layout: &'a Layout<'a>,
    pub options: &'a Options,
    pub builder: &'m Builder,
    pub state: &'m mut ModuleState<'a>,
}

/// Each thread has a copy.
#[derive(Clone, Default)]
pub struct ModuleState<'a> {
    pub budget: Budget,
    pub types: types::Types<'a>,
    /// The functions, in the order of `layout.functions`.
    pub functions: Vec<Function<'a>>,
    /// The names that the linker sees, and whether the module defines them.
    pub symbols: FxHashMap<&'a [u8], bool>,
    pub defines_mangled_symbol: bool,
    /// How many declarations wait for the one that is being translated.
    pub chain: u64,
    pub needs_verifier: bool,
    /// Whether the passes of `from_spirv` have work.
    pub has_stand_ins: bool,
    /// Whether some kernel has default fast-math flags that allow anything.
    pub has_default_flags: bool,
    /// The values that the processor gives to specialization constants, by their SpecIds.
    pub predicates: Vec<(u32, u64)>,
    /// One of each text, from the first place that has it.
    pub warnings: Vec<Warning>,
    pub plans: FxHashMap<PlanKey, Plan>,
    /// The functions that take the operands of an OpenCL.std instruction as they are, and give its result.
    pub plain_callees: FxHashMap<PlanKey, Value>,
    pub builtin_variables: FxHashMap<Id, Part<'a>>,
    /// The function that reads each builtin variable, in each shape.
    pub builtin_readers: FxHashMap<(BuiltIn, Shape), Value>,
    pub read_builtins: BTreeSet<BuiltIn>,
    /// Several ids may become one value, so the lists are attached at the end.
    pub global_decorations: Lists,
    /// `Entry::slot` indexes this.
    slots: Vec<Slot>,
    callees: callees::Callees,
    intrinsics: FxHashMap<(&'static str, TypeId), Value>,
    /// The entries of `llvm.global.annotations`: a global and its text.
    global_annotations: Vec<[Value; 2]>,
    annotation_texts: FxHashMap<Vec<u8>, Value>,
    alias_nodes: FxHashMap<Id, NodeId>,
}

#[derive(Clone, Copy)]
pub enum Slot {
    /// The id has not been reached yet.
    Empty,
    /// A declaration that waits for its operands.
    Waiting,
    /// Translated, but to nothing that has a value.
    Nothing,
    /// Its position in the table of types, and what it is in LLVM.
    Type(u32, TypeId),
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

impl ModuleState<'_> {
    pub fn new(layout: &Layout) -> Self {
        let budget = Budget::for_words(layout.binary.words().len());
        Self { budget, slots: vec![Slot::Empty; layout.global_slots as usize], ..Self::default() }
    }
    pub fn warn(&mut self, warning: Warning) {
        if self.warnings.iter().all(|known| known.message() != warning.message()) {
            self.warnings.push(warning);
        }
    }
}

impl<'a> ModuleReader<'_, 'a> {
    /// Reports what the vocabulary of OpenCL C 1.2 cannot say of an instruction.
    pub fn warn_of_version(&mut self, inst: &Instruction, message: String) {
        let mut warning = inst.locate(Error::unsupported(message).with_help("--builtins=cl2.0 has a function for it"));
        let functions = &self.layout.functions;
        if let Some(index) = functions.partition_point(|span| span.header.offset < inst.offset).checked_sub(1) {
            warning = warning.in_function(String::from_utf8_lossy(self.state.functions[index].name));
        }
        self.state.warn(warning.into_warning());
    }
    /// A second view of the same state.
    pub fn reborrow(&mut self) -> ModuleReader<'_, 'a> {
        ModuleReader { layout: self.layout, options: self.options, builder: self.builder, state: self.state }
    }

    /// Gives what a module-level id has become. An id in a function is empty.
    #[inline(always)]
    pub fn global_slot(&self, id: Id) -> Slot {
        let entry = self.layout.entry(id);
        if entry.block == 0 { self.state.slots[entry.slot as usize] } else { Slot::Empty }
    }

    /// The id must be one that the module defines outside its functions.
    pub fn set_global_slot(&mut self, id: Id, slot: Slot) {
        self.state.slots[self.layout.entry(id).slot as usize] = slot;
    }

    #[inline]
    pub fn global_value(&self, id: Id) -> Option<Value> {
        self.global_slot(id).value()
    }

    /// Whether it is a line, or an instruction of a debug or non-semantic set.
    #[inline(always)]
    pub fn is_debug_instruction(&self, inst: &Instruction) -> bool {
        match (inst.op, inst.operands) {
            (Op::ExtInst | Op::ExtInstWithForwardRefsKHR, &[set, ..]) => {
                matches!(self.global_slot(set), Slot::Set(ExtendedSet::NonSemantic))
            }
            _ => matches!(inst.op, Op::Line | Op::NoLine),
        }
    }

    /// Call this after building something from the input that the builder cannot check, such as debug information.
    pub fn request_verifier(&mut self) {
        self.state.needs_verifier = true;
    }

    /// The zero-extended value of an integer or boolean constant, after specialization.
    pub fn integer(&self, id: Id) -> Result<u64> {
        let number = self.global_value(id).and_then(|value| self.builder.integer_of(value));
        number.ok_or_else(|| Error::invalid(format!("%{id} is not an integer constant")))
    }

    /// Works like [`Self::integer`] for a number that must fit a word.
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
}

impl Slot {
    #[inline]
    pub fn value(self) -> Option<Value> {
        if let Self::Value(value) | Self::Compound { value, .. } = self { Some(value) } else { None }
    }
}
