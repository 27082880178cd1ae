//! One node of metadata.

use std::ops::{Index, IndexMut};

/// The class of a node. The comments say what its `number` means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Kind {
    /// No node at all, or one that SPIR-V has no use for.
    #[default]
    Other,
    Text,
    List,
    Expression,
    /// The handle of a constant. A number also has its width in `size`, and its low 64 bits in `offset`.
    Constant,
    /// The kind of checksum, or 0.
    File,
    /// The language.
    Unit,
    /// The encoding.
    BasicType,
    /// The address space plus one, or 0.
    DerivedType,
    CompositeType,
    FunctionType,
    /// The encoding.
    StringType,
    Subrange,
    /// 1 if the value, which is in `offset`, is unsigned.
    Enumerator,
    TemplateParameter,
    /// The line where the scope starts.
    Subprogram,
    Block,
    /// The discriminator.
    BlockFile,
    Namespace,
    /// 1 for a declaration.
    Module,
    CommonBlock,
    Import,
    GlobalVariable,
    /// A global variable (`Target`) with the expression that locates it (`Value`).
    PlacedGlobal,
    /// The parameter's position from 1, or 0.
    LocalVariable,
    /// A place in the source, such as a call site, itself inlined at `Target`.
    Location,
    /// A debug node of any class with all its fields, whose code is in `tag`. See [`super::Graph::record`].
    Verbatim,
}

macro_rules! links {
    ($($(#[$doc:meta])* $name:ident = $slot:literal $(of $kind:ident)?,)*) => {
        /// A reference from one node to another. Reading one that the node's kind lacks gives [`NodeId::NONE`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Link {
            $($(#[$doc])* $name,)*
        }

        impl Link {
            /// Its place in a node of this kind. Links that only one kind has share their places.
            #[inline]
            fn slot(self, kind: Kind) -> Option<usize> {
                match self {
                    $(Self::$name => (true $(&& kind == Kind::$kind)?).then_some($slot),)*
                }
            }
        }
    };
}

links! {
    Name = 0,
    LinkageName = 1,
    File = 2,
    Scope = 3,
    Type = 4,
    /// A declaration, an imported entity, or the class of a member pointer.
    Target = 5,
    /// Members, enumerators, subranges, a signature, a pack, a subprogram's locals or a unit's enums.
    Elements = 6,
    TemplateParameters = 7,
    /// A constant or an expression. For a bit-field, the offset of its storage.
    Value = 8,
    Unit = 9 of Subprogram,
    Directory = 9 of File,
    Checksum = 10 of File,
    Source = 11 of File,
    Producer = 9 of Unit,
    RetainedTypes = 10 of Unit,
    Globals = 11 of Unit,
    Imports = 12 of Unit,
    Count = 9 of Subrange,
    LowerBound = 10 of Subrange,
    UpperBound = 11 of Subrange,
    Stride = 12 of Subrange,
    DataLocation = 9 of CompositeType,
    Associated = 10 of CompositeType,
    Allocated = 11 of CompositeType,
    Rank = 12 of CompositeType,
    StringLocation = 9 of StringType,
    Length = 10 of StringType,
    LengthExpression = 11 of StringType,
    Macros = 9 of Module,
    IncludePath = 10 of Module,
    ApiNotes = 11 of Module,
}

/// The fields that its kind lacks are zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Node {
    pub kind: Kind,
    /// LLVM never merges it with an equal node.
    pub is_distinct: bool,
    pub tag: u32,
    pub line: u32,
    pub column: u32,
    /// See [`super::dwarf::flag`].
    pub flags: u32,
    /// See [`super::dwarf::trait_flag`].
    pub traits: u32,
    /// See [`Kind`].
    pub number: u32,
    /// The size in bits. Texts, lists and expressions keep their length here, and their start in `offset`.
    pub size: u64,
    pub offset: u64,
    pub links: [NodeId; 13],
}

impl Node {
    pub fn new(kind: Kind, tag: u32) -> Self {
        Self { kind, tag, ..Self::default() }
    }

    #[must_use]
    pub fn with(mut self, link: Link, target: NodeId) -> Self {
        self[link] = target;
        self
    }
}

impl Index<Link> for Node {
    type Output = NodeId;

    #[inline]
    fn index(&self, link: Link) -> &NodeId {
        link.slot(self.kind).map_or(&NodeId::NONE, |slot| &self.links[slot])
    }
}

impl IndexMut<Link> for Node {
    #[inline]
    fn index_mut(&mut self, link: Link) -> &mut NodeId {
        &mut self.links[link.slot(self.kind).expect("the node's kind has the link")]
    }
}

/// A node of a [`super::Graph`]. The default is [`NodeId::NONE`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub(crate) u32);

impl crate::handle::Handle for NodeId {
    fn from_index(index: usize) -> Self {
        Self(index as u32)
    }

    fn index(self) -> usize {
        self.0 as usize
    }
}

impl NodeId {
    /// The null reference. It reads as an empty node, text, list or expression.
    pub const NONE: Self = Self(0);

    pub fn is_none(self) -> bool {
        self == Self::NONE
    }

    #[must_use]
    pub fn or(self, fallback: Self) -> Self {
        if self.is_none() { fallback } else { self }
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Where an instruction came from. Locations far outnumber all nodes, so they stay outside the graph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Location {
    pub line: u32,
    pub column: u32,
    pub scope: NodeId,
    pub inlined_at: NodeId,
    /// From the lowest bit, it holds `isImplicitCode`, three bits of `atomRank`, and `atomGroup`. Only a module that is
    /// loaded with all its detail has any.
    pub marks: u32,
}

impl Location {
    /// Takes `isImplicitCode`, `atomGroup` and `atomRank`. Gives `None` if they are too large.
    pub(crate) fn pack_marks([is_implicit, group, rank]: [u64; 3]) -> Option<u32> {
        (rank < 8 && group < 1 << 28).then_some((is_implicit & 1 | rank << 1 | group << 4) as u32)
    }

    pub(crate) fn unpack_marks(self) -> [u64; 3] {
        [self.marks & 1, self.marks >> 4, self.marks >> 1 & 7].map(u64::from)
    }
}
