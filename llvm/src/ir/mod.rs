//! A module: tables of types, constants, globals and metadata, which small handles index.
//!
//! Types and constants are interned, so equal ones have equal handles, and each comes after those that it is made of.
//! Pointers are opaque. What is only a hint for LLVM's own passes, such as `!tbaa`, is here only in a module that was
//! loaded with [`crate::loading::Detail::Everything`].

mod attributes;
mod constants;
mod conventions;
mod flags;
mod function;
mod globals;
mod instruction;
mod memory_effects;
mod operation;
mod pointers;
mod types;

use std::borrow::Cow;

pub use attributes::*;
pub use constants::*;
pub use conventions::*;
pub use flags::*;
pub use function::*;
pub use globals::*;
pub use instruction::*;
pub use memory_effects::*;
pub use operation::*;
pub use types::*;

use crate::handle::Table;
use crate::metadata::dwarf::{op, steps};
use crate::metadata::{Graph, Kind, Node, NodeId};
use crate::room::USUAL_ENTRIES;

/// A name as LLVM holds it: any bytes.
pub type Name = Box<[u8]>;

pub fn display(name: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(name)
}

#[derive(Clone, Debug)]
pub struct Module {
    pub triple: String,
    pub types: Types,
    pub constants: Constants,
    pub variables: Table<VariableId, Variable>,
    pub functions: Table<FunctionId, Function>,
    pub aliases: Vec<Alias>,
    pub comdats: Table<ComdatId, Comdat>,
    pub attributes: Table<AttributesId, Attributes>,
    pub metadata: Graph,
    pub metadata_kinds: Vec<String>,
    pub named_metadata: Vec<(String, Vec<NodeId>)>,
    pub sync_scopes: Vec<String>,
    /// The module-level assembly.
    pub assembly: Name,
    pub source_file: Name,
    /// The bounds of `inrange`. A constant `getelementptr` has one more than a position here as its `location`.
    pub ranges: Vec<[i64; 2]>,
}

/// Metadata on an instruction, a function or a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attachment {
    /// A position in `Module::metadata_kinds`.
    pub kind: u32,
    pub node: NodeId,
}

/// The named metadata that lists the compile units.
pub const COMPILE_UNITS: &str = "llvm.dbg.cu";
pub const MODULE_FLAGS: &str = "llvm.module.flags";

impl Default for Module {
    fn default() -> Self {
        Self::with_room_for(0)
    }
}

impl Module {
    /// An empty module, whose main tables have room for what a file of this size usually brings.
    pub fn with_room_for(bytes: usize) -> Self {
        const BYTES_PER_ENTRY: usize = 64;
        let entries = (bytes / BYTES_PER_ENTRY).min(USUAL_ENTRIES);
        let mut attributes = Table::with_capacity(entries / 2);
        attributes.push(Attributes::default());
        Self {
            triple: String::new(),
            types: Types::with_capacity(entries),
            constants: Constants::with_capacity(2 * entries),
            variables: Table::default(),
            functions: Table::with_capacity(entries / 2),
            aliases: Vec::new(),
            comdats: Table::default(),
            attributes,
            metadata: Graph::default(),
            metadata_kinds: Vec::new(),
            named_metadata: Vec::new(),
            sync_scopes: vec!["singlethread".to_owned(), String::new()],
            assembly: Name::default(),
            source_file: Name::default(),
            ranges: Vec::new(),
        }
    }

    pub fn instruction_count(&self) -> usize {
        self.functions.items().iter().map(|function| function.body.instructions.len()).sum()
    }

    pub fn kind_name(&self, attachment: Attachment) -> &str {
        &self.metadata_kinds[attachment.kind as usize]
    }

    pub fn attached(&self, attachments: impl IntoIterator<Item = Attachment>, kind: impl AsRef<str>) -> Option<NodeId> {
        attachments.into_iter().find(|&attachment| self.kind_name(attachment) == kind.as_ref()).map(|found| found.node)
    }

    pub fn named(&self, name: impl AsRef<str>) -> Option<&[NodeId]> {
        self.named_metadata.iter().find(|(known, _)| known == name.as_ref()).map(|(_, nodes)| nodes.as_slice())
    }

    /// Empty for what is no tuple.
    pub fn tuple(&self, node: NodeId) -> &[NodeId] {
        self.metadata.list(node)
    }

    pub fn metadata_string(&self, node: NodeId) -> Option<&[u8]> {
        (self.metadata[node].kind == Kind::Text).then(|| self.metadata.text(node))
    }

    pub fn metadata_constant(&self, node: NodeId) -> Option<ConstantId> {
        let node = &self.metadata[node];
        (node.kind == Kind::Constant).then_some(ConstantId(node.number))
    }

    /// The node that wraps a constant.
    pub(crate) fn constant_node(&self, constant: ConstantId) -> Node {
        let Constant { ty, ref kind, .. } = self.constants[constant];
        let (size, offset) =
            if let ConstantKind::Bits(limbs) = kind { (self.types.scalar_bits(ty).into(), limbs[0]) } else { (0, 0) };
        Node { number: constant.0, size, offset, ..Node::new(Kind::Constant, 0) }
    }

    pub fn metadata_integer(&self, node: NodeId) -> Option<u64> {
        self.integer(Value::Constant(self.metadata_constant(node)?))
    }

    /// The number that `!llvm.module.flags` has under this name.
    pub fn flag(&self, name: &str) -> Option<u64> {
        self.named(MODULE_FLAGS)?.iter().find_map(|&flag| match *self.tuple(flag) {
            [_, key, value] if self.metadata_string(key)? == name.as_bytes() => self.metadata_integer(value),
            _ => None,
        })
    }

    /// Tells whether a debug record has its values in a `!DIArgList`.
    pub(crate) fn lists_its_values(&self, record: &Instruction) -> bool {
        let Opcode::DebugRecord { expression, .. } = record.opcode else { return false };
        record.operands.len() > 1 || steps(self.metadata.expression(expression)).any(|step| step[0] == op::ARG)
    }

    pub fn strip_debug_info(&mut self) {
        self.named_metadata.retain(|(name, _)| !name.starts_with("llvm.dbg."));
        for variable in self.variables.items_mut() {
            variable.debug.clear();
        }
        for function in self.functions.items_mut() {
            function.subprogram = NodeId::NONE;
            function.body.strip_debug_info();
        }
    }
}

/// Declares an enum whose values have a number in bitcode and a keyword in text.
macro_rules! coded {
    ($(#[$doc:meta])* $name:ident { $($(#[$value_doc:meta])* $value:ident = $code:literal $keyword:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum $name {
            $($(#[$value_doc])* $value = $code,)*
        }

        impl $name {
            #[inline]
            pub fn from_code(code: u64) -> Option<Self> {
                match code {
                    $($code => Some(Self::$value),)*
                    _ => None,
                }
            }

            #[inline]
            pub fn from_keyword(keyword: &str) -> Option<Self> {
                match keyword {
                    $($keyword => Some(Self::$value),)*
                    _ => None,
                }
            }

            pub fn keyword(self) -> &'static str {
                match self {
                    $(Self::$value => $keyword,)*
                }
            }
        }
    };
}
use coded;
