//! Turns LLVM IR into SPIR-V's instructions, legalising on the way.
//!
//! Every LLVM value becomes exactly one SPIR-V value: a narrow integer sits zero-extended in a wider one, and a wide
//! integer or an odd vector is an array of limbs or lanes (see `types`). Operations take such an array apart and put
//! it together again, which `Code::compose` folds away between neighbours.

mod address;
mod atomic;
mod bits;
mod builtin_variables;
mod calls;
mod constants;
mod control;
mod convert;
mod float;
mod flow;
mod functions;
mod hints;
mod instructions;
mod integer;
mod intrinsics;
mod kernels;
mod late_allocas;
mod loops;
mod memory;
mod sampled_images;
mod types;
mod variables;
mod vector;
mod wide;

pub use atomic::Atomic;
pub use float::Real;
pub use integer::Int;
pub use memory::MemoryOptions;
use rustc_hash::FxHashSet;
use spivot_common::spirv::{BuiltIn, StorageClass};
use spivot_common::target::{Extension, Target};
use spivot_common::{Error, Result, Warning};
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{self, ConstantId, FunctionId, TypeId, Value, VariableId};

use crate::Options;
use crate::code::{Code, Id, Ty};

pub struct Lowerer<'a> {
    pub module: &'a ir::Module,
    pub options: &'a Options,
    pub target: &'a Target,
    pub code: Code,
    /// `size_t`.
    pub size_type: Ty,
    pub function: FunctionState<'a>,
    pub builtins: crate::builtins::State,
    pub extensions: crate::extensions::State,
    warnings: Vec<Warning>,
    warned: FxHashSet<String>,
    representations: Table<TypeId, Option<types::Representation>>,
    constants: Table<ConstantId, Option<Id>>,
    variables: Table<VariableId, Option<Id>>,
    builtin_variables: Vec<(BuiltIn, Id)>,
    /// Positions in `code.functions`.
    functions: Table<FunctionId, Option<usize>>,
    callees: Table<FunctionId, Option<calls::Callee>>,
    /// Storage classes whose pointers are generic in this module, because something from elsewhere passes as one.
    widened: &'a [StorageClass],
    /// Set with the error that ends an attempt which needs one more of those.
    must_widen: Option<StorageClass>,
}

/// The function that is being lowered.
#[derive(Default)]
pub struct FunctionState<'a> {
    pub source: Option<&'a ir::Function>,
    /// That of the instruction that is being lowered.
    pub position: u32,
    result: Option<Ty>,
    parameters: Vec<Id>,
    bindings: Vec<Option<Binding>>,
    labels: Vec<Id>,
    variables: Vec<Id>,
    builtin_loads: Vec<(BuiltIn, Id)>,
    builtin_copies: Vec<(VariableId, Id)>,
    /// Runs before the source's first instruction.
    prologue: Vec<Id>,
    loop_hints: Vec<loops::LoopHint>,
    repeated_allocas: Option<Vec<(u32, late_allocas::Escape)>>,
    pub dominators: Option<spivot_llvm::dominators::Dominators>,
}

/// What an instruction's result became.
#[derive(Clone, Copy)]
enum Binding {
    Id(Id),
    /// A pointer into a builtin variable, which SPIR-V has no way to pass around.
    BuiltinAddress(builtin_variables::BuiltinAddress),
}

pub struct Lowered {
    pub code: Code,
    pub warnings: Vec<Warning>,
}

pub fn lower(module: &ir::Module, options: &Options) -> Result<Lowered> {
    let mut widened = Vec::new();
    loop {
        let mut lowerer = Lowerer::new(module, options, &widened);
        match (lowerer.lower_module(), lowerer.must_widen) {
            (Ok(()), _) => return Ok(Lowered { code: lowerer.code, warnings: lowerer.warnings }),
            (Err(_), Some(storage)) if !widened.contains(&storage) => widened.push(storage),
            (Err(error), _) => return Err(error),
        }
    }
}

impl<'a> Lowerer<'a> {
    fn new(module: &'a ir::Module, options: &'a Options, widened: &'a [StorageClass]) -> Self {
        let mut code = Code::default();
        let instructions = module.instruction_count();
        code.reserve(instructions + instructions / 2, 5 * instructions);
        Self {
            module,
            options,
            target: &options.target,
            size_type: code.types.int(module.types.pointer_bits),
            code,
            function: FunctionState::default(),
            builtins: Default::default(),
            extensions: Default::default(),
            warnings: Vec::new(),
            warned: FxHashSet::default(),
            representations: Table::filled(None, module.types.all().len()),
            constants: Table::filled(None, module.constants.len()),
            variables: Table::filled(None, module.variables.len()),
            builtin_variables: Vec::new(),
            functions: Table::filled(None, module.functions.len()),
            callees: Table::filled(None, module.functions.len()),
            widened,
            must_widen: None,
        }
    }

    fn lower_module(&mut self) -> Result<()> {
        self.lower_source_language();
        self.lower_variables()?;
        self.lower_functions()?;
        self.lower_exported_aliases()?;
        self.list_variables();
        self.warn_of_lost_auxdata();
        self.lower_kernels()?;
        self.lower_extensions()
    }

    pub fn allows(&self, extension: Extension) -> bool {
        self.target.allows(extension)
    }

    /// Says it once, where it first holds.
    pub fn warn(&mut self, warning: Error) {
        if self.warned.insert(warning.message().to_owned()) {
            self.warnings.push(self.locate(warning).into_warning());
        }
    }

    fn locate(&self, error: Error) -> Error {
        match self.function.source {
            Some(function) => crate::locate::locate(error, self.module, function, self.code.place),
            None => error,
        }
    }

    /// The function that is being lowered.
    pub fn source(&self) -> &'a ir::Function {
        self.function.source.expect("a function is being lowered")
    }

    /// The instruction that is being lowered.
    pub fn current(&self) -> &'a ir::Instruction {
        &self.source().body.instructions[self.function.position as usize]
    }

    /// The instruction or constant expression that gives a value.
    pub fn definition(&self, value: Value) -> Option<&'a ir::Instruction> {
        match (value, self.module.constant(value)) {
            (Value::Instruction(position), _) => Some(&self.source().body.instructions[position as usize]),
            (_, Some(ir::ConstantKind::Expression(expression))) => Some(expression),
            _ => None,
        }
    }

    #[inline]
    pub fn type_of(&self, value: Value) -> TypeId {
        match value {
            Value::Constant(constant) => self.module.constants[constant].ty,
            _ => self.module.type_in(self.source(), value),
        }
    }

    /// A value, with the type that `value_type` gives its LLVM type.
    #[inline]
    pub fn value(&mut self, value: Value) -> Result<Id> {
        let id = self.pointer(value)?;
        if self.code.types.storage(self.code.ty(id)).is_none() {
            return Ok(id);
        }
        let ty = self.value_type(self.type_of(value))?;
        self.coerce(id, ty)
    }

    /// The same, but a pointer keeps the storage class of what it is known to point into. This is the better form
    /// for a pointer that is only accessed.
    #[inline]
    pub fn pointer(&mut self, value: Value) -> Result<Id> {
        match value {
            Value::Parameter(index) => Ok(self.function.parameters[index as usize]),
            Value::Instruction(position) => match self.function.bindings[position as usize] {
                Some(Binding::Id(id)) => Ok(id),
                Some(Binding::BuiltinAddress(address)) => self.pointer_into_builtin_copy(address),
                None => Err(Error::invalid("the LLVM IR is invalid: a value is used before its definition")),
            },
            Value::Constant(constant) => self.constant(constant),
            Value::Block(block) => Ok(self.function.labels[block as usize]),
            Value::Index(index) => Ok(self.code.u32(index)),
            Value::Metadata(_) => Err(Error::unsupported("SPIR-V cannot pass metadata to a function")),
        }
    }

    pub fn values(&mut self, values: &[Value]) -> Result<crate::code::Ids> {
        values.iter().map(|&value| self.value(value)).collect()
    }

    /// A value that needs no new code, if there is one.
    pub fn lowered_already(&mut self, value: Value) -> Option<Id> {
        match value {
            Value::Instruction(position) => match self.function.bindings[position as usize]? {
                Binding::Id(id) => Some(id),
                Binding::BuiltinAddress(_) => None,
            },
            Value::Constant(constant) if !self.is_plain(constant) => None,
            _ => self.pointer(value).ok(),
        }
    }
}
