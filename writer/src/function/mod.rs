//! The state of one function while it is lowered, and what LLVM's values, constants and memory accesses become.
//!
//! Every LLVM value becomes exactly one SPIR-V value: a narrow integer sits zero-extended in a wider one, and a wide
//! integer or an odd vector is an array of limbs or lanes (see `module::types`). Operations take such an array apart
//! and put it together again, which [`Builder::compose`] folds away between neighbours.

mod address;
mod atomic;
mod bits;
mod blocks;
mod builtin_variables;
mod constants;
mod expressions;
mod flow;
mod hints;
mod initializers;
mod loops;
mod memory;
mod vector;

use rustc_hash::FxHashMap;
use spivot_common::consumer::Extension;
use spivot_common::spirv::{BuiltIn, Op, StorageClass};
use spivot_common::{Error, Result};
use spivot_llvm::analysis::Dominators;
use spivot_llvm::handle::Table;
use spivot_llvm::ir;
use spivot_llvm::ir::{BlockId, InstId, TypeId, TypeKind, Value, VariableId};
use spivot_llvm::metadata::NodeId;
use std::cell::OnceCell;

pub use self::blocks::block_order;
pub use self::expressions::variadic_arguments;
use crate::Options;
use crate::builder::{Builder, Int, Real};
use crate::code::{Id, Ids, Ty};
use crate::module::{ModuleLowerer, ModuleState, Representation};
use crate::readback::Readback;

pub struct FunctionLowerer<'m, 'a> {
    pub module: &'a ir::Module,
    pub options: &'a Options,
    pub builder: &'m mut Builder<'a>,
    state: &'m mut ModuleState,
    pub function: FunctionState<'a>,
}

/// Initializers are lowered with the default, which is no function.
#[derive(Default)]
pub struct FunctionState<'a> {
    pub source: Option<&'a ir::Function>,
    /// The instruction that is being lowered.
    pub position: InstId,
    pub result: Option<Ty>,
    pub parameters: Vec<Id>,
    pub bindings: Table<InstId, Option<Binding>>,
    pub labels: Table<BlockId, Id>,
    pub builtin_loads: Vec<(BuiltIn, Id)>,
    /// Runs before the source's first instruction.
    pub prologue: Vec<Id>,
    pub readback: Readback,
    pub alias_declarations: FxHashMap<(NodeId, Op), Id>,
    dominators: OnceCell<Dominators>,
    builtin_addresses: Vec<builtin_variables::BuiltinAddress>,
    builtin_copies: Vec<(VariableId, Id)>,
    /// Each is looked up by the constant and the block that has computed it.
    deep_constants: FxHashMap<(ir::ConstantId, Id), Id>,
    loop_hints: Vec<loops::LoopHint>,
}

/// What an instruction's result became.
#[derive(Clone, Copy)]
pub enum Binding {
    Id(Id),
    /// A pointer into a builtin variable, which SPIR-V has no way to pass around, by its place in `builtin_addresses`.
    BuiltinAddress(u32),
}

#[cold]
fn mismatched_storage(from: StorageClass, to: StorageClass) -> Error {
    Error::unsupported(format!("a pointer into {from:?} storage is used as one into {to:?} storage"))
        .with_help("put the variable in address space 1 (global), and pass generic pointers")
}

impl<'m, 'a> FunctionLowerer<'m, 'a> {
    pub fn new(globals: ModuleLowerer<'m, 'a>) -> Self {
        let ModuleLowerer { module, options, builder, state, within } = globals;
        Self { module, options, builder, state, function: FunctionState { source: within, ..FunctionState::default() } }
    }

    /// For declaring what the function needs outside itself.
    #[inline(always)]
    pub fn globals(&mut self) -> ModuleLowerer<'_, 'a> {
        let (module, options, within) = (self.module, self.options, self.function.source);
        ModuleLowerer { module, options, builder: self.builder, state: self.state, within }
    }

    #[inline(always)]
    pub fn representation(&mut self, ty: TypeId) -> Result<Representation> {
        self.globals().representation(ty)
    }

    #[inline]
    pub fn value_type(&mut self, ty: TypeId) -> Result<Ty> {
        self.globals().value_type(ty)
    }

    pub fn memory_type(&mut self, ty: TypeId) -> Result<Ty> {
        self.globals().memory_type(ty)
    }

    /// Whether a vector stays one, and is no array of its lanes or the single lane itself.
    #[inline]
    pub fn is_native_vector(&mut self, ty: TypeId) -> Result<bool> {
        let value = self.value_type(ty)?;
        Ok(self.builder.code.types.lanes(value) > 1)
    }

    pub fn allows(&self, extension: Extension) -> bool {
        self.builder.allows(extension)
    }

    pub fn int_of(&self, ty: TypeId, lanes: u32) -> Int {
        Int { bits: self.module.types.scalar_bits(ty), lanes }
    }

    pub fn real_of(&self, ty: TypeId, lanes: u32) -> Real {
        match *self.module.types.kind(self.module.types.scalar(ty)) {
            TypeKind::Float(float) => Real { float, lanes },
            // Lowering a value of any other floating-point type has failed already.
            _ => unreachable!("`{}` is no float", self.module.types.spell(ty)),
        }
    }

    /// The function that is being lowered.
    pub fn source(&self) -> &'a ir::Function {
        self.function.source.expect("a function is being lowered")
    }

    /// The instruction that is being lowered.
    #[inline(always)]
    pub fn current(&self) -> &'a ir::Instruction {
        &self.source().body[self.function.position]
    }

    pub fn dominators(&self) -> &Dominators {
        self.function.dominators.get_or_init(|| Dominators::of(&self.source().body))
    }

    /// The instruction or constant expression that gives a value.
    pub fn definition(&self, value: Value) -> Option<&'a ir::Instruction> {
        self.module.definition(&self.source().body, value)
    }

    #[inline(always)]
    pub fn type_of(&self, value: Value) -> TypeId {
        match value {
            Value::Instruction(position) => self.source().body[position].ty,
            Value::Constant(constant) => self.module.constants[constant].ty,
            _ => self.type_of_rarer(value),
        }
    }

    #[inline(never)]
    fn type_of_rarer(&self, value: Value) -> TypeId {
        self.module.type_in(self.source(), value)
    }

    /// A value, with the type that `value_type` gives its LLVM type.
    #[inline(never)]
    pub fn value(&mut self, value: Value) -> Result<Id> {
        let id = self.pointer(value)?;
        if self.builder.code.types.storage(self.builder.ty(id)).is_none() {
            Ok(id)
        } else {
            self.with_own_storage(value, id)
        }
    }

    /// Gives what an instruction's result has become. Most operands are such, and need no call.
    #[inline(always)]
    fn bound(&self, value: Value) -> Option<Id> {
        let Value::Instruction(position) = value else { return None };
        if let Some(&Some(Binding::Id(id))) = self.function.bindings.get(position) { Some(id) } else { None }
    }

    #[inline(never)]
    fn with_own_storage(&mut self, value: Value, id: Id) -> Result<Id> {
        let ty = self.value_type(self.type_of(value))?;
        self.coerce(id, ty)
    }

    /// The same, but a pointer keeps the storage class of what it is known to point into. This is the better form
    /// for a pointer that is only accessed.
    #[inline(always)]
    pub fn pointer(&mut self, value: Value) -> Result<Id> {
        if let Some(id) = self.bound(value) { Ok(id) } else { self.lower_operand(value) }
    }

    #[inline(never)]
    fn lower_operand(&mut self, value: Value) -> Result<Id> {
        match value {
            Value::Parameter(index) => Ok(self.function.parameters[index as usize]),
            Value::Instruction(position) => match self.function.bindings[position] {
                Some(Binding::Id(id)) => Ok(id),
                Some(Binding::BuiltinAddress(place)) => {
                    self.pointer_into_builtin_copy(self.function.builtin_addresses[place as usize])
                }
                None => Err(Error::invalid("the LLVM IR is invalid: a value is used before its definition")),
            },
            Value::Constant(constant) => self.constant(constant),
            Value::Block(block) => Ok(self.function.labels[block]),
            Value::Index(index) => Ok(self.builder.u32(index)),
            Value::Metadata(_) => Err(Error::unsupported("SPIR-V cannot pass metadata to a function")),
        }
    }

    #[inline]
    pub fn values(&mut self, values: &[Value]) -> Result<Ids> {
        let mut ids = Ids::new();
        for &value in values {
            ids.push(self.value(value)?);
        }
        Ok(ids)
    }

    /// A value that needs no new code, if there is one.
    pub fn lowered_already(&mut self, value: Value) -> Option<Id> {
        match value {
            Value::Instruction(position) => match self.function.bindings[position]? {
                Binding::Id(id) => Some(id),
                Binding::BuiltinAddress(_) => None,
            },
            Value::Constant(constant) if !self.is_plain(constant) => None,
            _ => self.pointer(value).ok(),
        }
    }

    /// Gives a pointer the storage class of the pointer type `ty`, where the IR has no cast because it knows one
    /// address space only. Other values are right already.
    #[inline]
    pub fn coerce(&mut self, value: Id, ty: Ty) -> Result<Id> {
        let types = &self.builder.code.types;
        let (Some(from), Some(to)) = (types.storage(self.builder.ty(value)), types.storage(ty)) else {
            return Ok(value);
        };
        if from == to || from == StorageClass::Generic || to == StorageClass::Generic {
            return Ok(self.builder.cast_pointer(value, ty));
        }
        Err(mismatched_storage(from, to))
    }

    /// Of the call that is being lowered.
    pub fn argument_attributes(&self, index: usize) -> Option<&'a ir::AttributeSet> {
        let ir::Opcode::Call { attributes, .. } = self.current().opcode else { return None };
        Some(self.module.attributes[attributes].parameter(index))
    }
}
