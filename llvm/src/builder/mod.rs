//! Builds and edits a module without ever making something ill-typed.
//!
//! Every request is checked by [`crate::rules`] and refused with an [`IllTyped`]. Inside a function nothing is folded,
//! so one request makes one instruction. What is left to the caller is the shape of a function: that definitions
//! dominate uses, that phis match predecessors, and that every block is terminated.
//!
//! One function is open at a time. Its instructions, blocks and parameters have a meaning only until it is closed.

mod absorb;
mod attributes;
mod constants;
mod debug;
mod draft;
mod edit;
mod globals;
mod instructions;
mod metadata;
mod names;

use std::cell::{Ref, RefCell, RefMut};

use rustc_hash::FxHashMap;

pub use self::attributes::AttributeRequest;
pub use self::debug::DebugCopier;
use self::draft::Draft;
pub use self::draft::Position;
pub use self::globals::FunctionSpec;
pub use self::instructions::MemoryAccess;
pub use self::names::UniqueNames;
use crate::Error;
use crate::ir::{Attributes, AttributesId, ConstantId, FunctionId, Module, Name, TypeId, Value};
use crate::rules::Rule;

/// A request that would have made invalid IR, with the rule that it breaks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct IllTyped(pub Rule);

impl From<IllTyped> for Error {
    fn from(fault: IllTyped) -> Self {
        Self::invalid(fault.0)
    }
}

/// The result of a request.
pub type Built<T> = Result<T, IllTyped>;

fn require(holds: bool, rule: Rule) -> Built<()> {
    if holds { Ok(()) } else { Err(IllTyped(rule)) }
}

/// Requests take `&self`, so that they nest.
#[derive(Clone, Default)]
pub struct Builder(RefCell<State>);

#[derive(Clone, Default)]
struct State {
    module: Module,
    open: Option<FunctionId>,
    draft: Draft,
    /// The address of each global that has a name.
    globals: UniqueNames<ConstantId>,
    /// The name that each new global has asked for, which may have been taken.
    wanted_names: FxHashMap<ConstantId, Name>,
    /// Each new global by that name, and by its signature if it is a function, or else by its initializer.
    requested: FxHashMap<(Name, Option<TypeId>, Option<ConstantId>), ConstantId>,
    struct_names: UniqueNames<()>,
    attribute_lists: FxHashMap<Attributes, AttributesId>,
    metadata: metadata::Known,
    /// The lowest `i32`s, as far as they were asked for.
    small_numbers: [Option<ConstantId>; 16],
    /// The constant of each shuffle's mask so far.
    masks: FxHashMap<Box<[u32]>, Value>,
    /// Room for the types of a request's operands.
    operand_types: Vec<TypeId>,
}

impl Builder {
    /// A builder that adds to a module.
    pub fn for_module(module: Module) -> Self {
        let mut state = State { module, ..State::default() };
        state.index_globals();
        Self(RefCell::new(state))
    }

    /// Gives the finished module. No function may be open.
    pub fn finish(self) -> Module {
        self.0.into_inner().module
    }

    /// Borrows the module, in which the open function has no body. No request may be made during the borrow.
    #[inline]
    pub fn module(&self) -> Ref<'_, Module> {
        Ref::map(self.0.borrow(), |state| &state.module)
    }

    /// Allows changes that the rules do not cover. Names and the open function's body must be left to the builder.
    pub fn module_mut(&self) -> RefMut<'_, Module> {
        RefMut::map(self.0.borrow_mut(), |state| &mut state.module)
    }

    #[inline(always)]
    fn state(&self) -> RefMut<'_, State> {
        self.0.borrow_mut()
    }

    #[inline(always)]
    pub fn type_of(&self, value: Value) -> TypeId {
        self.0.borrow().type_of(value)
    }
}

impl State {
    #[inline(always)]
    fn type_of(&self, value: Value) -> TypeId {
        match value {
            Value::Instruction(position) => self.draft.body[position].ty,
            Value::Constant(constant) => self.module.constants[constant].ty,
            _ => self.type_of_other(value),
        }
    }

    #[inline(never)]
    fn type_of_other(&self, value: Value) -> TypeId {
        self.open.map_or(TypeId::VOID, |function| self.module.type_in(&self.module.functions[function], value))
    }
}
