//! A compact copy of an LLVM module that knows nothing of LLVM's API. It is immutable once lifted.

mod annotations;
mod instruction;
mod types;

use std::borrow::Cow;
use std::ops::Range;

pub use annotations::*;
pub use instruction::*;
use smallvec::SmallVec;
pub use types::*;

use crate::handle::{Table, handle};

handle!(ConstantId);
handle!(VariableId);
handle!(FunctionId);

/// A name as LLVM holds it: any bytes.
pub type Name = Box<[u8]>;

pub fn display(name: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(name)
}

#[derive(Debug, Default)]
pub struct Module {
    pub triple: String,
    pub pointer_bits: u32,
    pub types: Table<TypeId, Type>,
    pub constants: Table<ConstantId, Constant>,
    pub variables: Table<VariableId, Variable>,
    pub functions: Table<FunctionId, Function>,
    /// The aliases that other modules can see. Every use of an alias is already a use of its target.
    pub exported_aliases: Vec<(Name, ConstantId)>,
    /// The operands of all instructions and constant expressions.
    pub operands: Vec<Value>,
    pub attributes: Table<AttributesId, Attributes>,
    pub metadata: Table<MetadataId, Metadata>,
    pub metadata_kinds: Vec<String>,
    pub named_metadata: Vec<(String, Vec<MetadataId>)>,
    pub sync_scopes: Vec<String>,
    pub debug: crate::debug::Lifted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Parameter(u32),
    /// By its position in the function.
    Instruction(u32),
    Constant(ConstantId),
    Block(u32),
    /// A member of an aggregate, or a lane of a shuffle, where `u32::MAX` is an undefined lane.
    Index(u32),
}

#[derive(Clone, Debug)]
pub struct Constant {
    pub ty: TypeId,
    pub kind: ConstantKind,
}

#[derive(Clone, Debug)]
pub enum ConstantKind {
    /// An integer or a float, from its least significant bits.
    Bits(SmallVec<[u64; 2]>),
    /// A null pointer or an all-zero vector, aggregate or target type.
    Null,
    /// `undef` or `poison`.
    Undefined,
    Aggregate(Box<[ConstantId]>),
    /// An array or vector of integers or floats, as little-endian bytes.
    Data(Box<[u8]>),
    Variable(VariableId),
    Function(FunctionId),
    Expression(Box<Instruction>),
    Asm(Box<Asm>),
    Metadata(MetadataId),
    /// A block's address, or another constant that only CPUs have.
    Unsupported,
}

#[derive(Clone, Debug)]
pub struct Asm {
    pub signature: TypeId,
    pub text: Name,
    pub constraints: Name,
    pub side_effects: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    Internal,
    External,
    /// Any of several equal definitions may be kept.
    LinkOnceOdr,
    /// Another module's definition replaces this one.
    Weak,
    /// A copy of what another module defines.
    AvailableExternally,
    /// A list for the tool chain, such as `llvm.used`.
    Appending,
}

#[derive(Debug)]
pub struct Variable {
    pub name: Name,
    /// Of its content.
    pub ty: TypeId,
    pub space: u32,
    pub linkage: Linkage,
    pub initializer: Option<ConstantId>,
    pub is_constant: bool,
    /// 0 where the module states none.
    pub alignment: u64,
    /// In the section `llvm.metadata`: there for the compiler, and not for the program.
    pub is_compiler_data: bool,
    pub attributes: AttributesId,
    pub attachments: Vec<Attachment>,
}

#[derive(Debug)]
pub struct Function {
    pub name: Name,
    pub signature: TypeId,
    pub result: TypeId,
    pub parameters: Vec<Parameter>,
    pub linkage: Linkage,
    pub is_kernel: bool,
    /// LLVM knows it by its name, and has checked its signature.
    pub is_intrinsic: bool,
    pub reads_memory: bool,
    pub writes_memory: bool,
    pub attributes: AttributesId,
    pub attachments: Vec<Attachment>,
    pub instructions: Vec<Instruction>,
    /// Each block's positions in `instructions`. A declaration has none.
    pub blocks: Vec<Range<u32>>,
    /// By the positions of their instructions, in order.
    pub instruction_attachments: Vec<(u32, Attachment)>,
}

#[derive(Debug)]
pub struct Parameter {
    pub name: Name,
    pub ty: TypeId,
}

impl Function {
    pub fn is_declaration(&self) -> bool {
        self.blocks.is_empty()
    }

    pub fn block(&self, block: u32) -> &[Instruction] {
        let range = &self.blocks[block as usize];
        &self.instructions[range.start as usize..range.end as usize]
    }

    pub fn attachments_of(&self, position: u32) -> impl Iterator<Item = Attachment> {
        let all = &self.instruction_attachments;
        let from = all.partition_point(|&(owner, _)| owner < position);
        all[from..].iter().take_while(move |&&(owner, _)| owner == position).map(|&(_, attachment)| attachment)
    }
}

impl Module {
    #[inline]
    pub fn operands_of(&self, instruction: &Instruction) -> &[Value] {
        &self.operands[instruction.operands.start as usize..instruction.operands.end as usize]
    }

    pub fn constant(&self, value: Value) -> Option<&ConstantKind> {
        match value {
            Value::Constant(constant) => Some(&self.constants[constant].kind),
            _ => None,
        }
    }

    /// The bits of a scalar constant that fits 64 bits.
    pub fn integer(&self, value: Value) -> Option<u64> {
        match self.constant(value)? {
            ConstantKind::Bits(words) if words[1..].iter().all(|&word| word == 0) => Some(words[0]),
            _ => None,
        }
    }

    /// The same, sign-extended; a wider constant is truncated.
    pub fn signed_integer(&self, value: Value) -> Option<i64> {
        let Value::Constant(constant) = value else { return None };
        match (&self.constants[constant].kind, &self.types[self.constants[constant].ty].kind) {
            (ConstantKind::Bits(words), &TypeKind::Int(bits)) => {
                let unused = 64u32.saturating_sub(bits);
                Some((words[0] << unused) as i64 >> unused)
            }
            _ => None,
        }
    }

    /// The global that a constant points into, through casts and offsets.
    pub fn underlying_global(&self, mut value: Value) -> Option<&ConstantKind> {
        loop {
            match self.constant(value)? {
                global @ (ConstantKind::Variable(_) | ConstantKind::Function(_)) => return Some(global),
                ConstantKind::Expression(expression) => value = self.operands_of(expression)[0],
                _ => return None,
            }
        }
    }

    /// The function that a callee names, through casts.
    pub fn direct_callee(&self, callee: Value) -> Option<FunctionId> {
        match self.underlying_global(callee)? {
            &ConstantKind::Function(function) => Some(function),
            _ => None,
        }
    }

    /// The text, up to its NUL, of the string variable that a constant points to.
    pub fn c_string(&self, pointer: Value) -> Option<&[u8]> {
        let &ConstantKind::Variable(variable) = self.underlying_global(pointer)? else { return None };
        match &self.constants[self.variables[variable].initializer?].kind {
            ConstantKind::Data(bytes) => bytes.split(|&byte| byte == 0).next(),
            ConstantKind::Null => Some(b""),
            _ => None,
        }
    }
}
