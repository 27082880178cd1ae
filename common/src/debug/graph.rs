//! LLVM's debug metadata as flat records, free of LLVM.

use std::ops::{Index, IndexMut};

/// The class of a node. `shim/debug.cpp` repeats this list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u32)]
pub enum Kind {
    /// No node at all, or one that SPIR-V has no use for.
    #[default]
    Other,
    Text,
    List,
    Expression,
    /// A constant: `size` bits wide, with its low 64 bits in `offset`.
    Constant,
    /// `number` is the kind of checksum, or 0.
    File,
    /// `number` is the language.
    Unit,
    /// `number` is the encoding.
    BasicType,
    /// `number` is the address space plus one, or 0. A bit-field keeps its storage's offset in `VALUE`.
    DerivedType,
    CompositeType,
    FunctionType,
    StringType,
    Subrange,
    /// The value is in `offset`, and `number` is 1 if it is unsigned.
    Enumerator,
    TemplateParameter,
    /// `number` is the scope line.
    Subprogram,
    Block,
    /// `number` is the discriminator.
    BlockFile,
    Namespace,
    /// `number` is 1 for a declaration.
    Module,
    CommonBlock,
    Import,
    GlobalVariable,
    /// A global variable (`TARGET`) with the expression that locates it (`VALUE`).
    PlacedGlobal,
    /// `number` is the parameter's position from 1, or 0.
    LocalVariable,
    /// A call site, itself inlined at `TARGET`.
    InlinedAt,
}

/// One of a record's references. Kinds that never meet share a slot; `shim/debug.cpp` repeats them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Link(pub(crate) usize);

impl Link {
    pub const NAME: Self = Self(0);
    pub const LINKAGE_NAME: Self = Self(1);
    pub const FILE: Self = Self(2);
    pub const SCOPE: Self = Self(3);
    pub const TYPE: Self = Self(4);
    /// A declaration, an imported entity, or the class of a member pointer.
    pub const TARGET: Self = Self(5);
    /// Members, enumerators, subranges, a signature, a pack, a subprogram's locals or a unit's enums.
    pub const ELEMENTS: Self = Self(6);
    pub const TEMPLATE_PARAMETERS: Self = Self(7);

    pub const VALUE: Self = Self(8);
    pub const UNIT: Self = Self(8);

    pub const DIRECTORY: Self = Self(8);
    pub const CHECKSUM: Self = Self(9);
    pub const SOURCE: Self = Self(10);

    pub const PRODUCER: Self = Self(8);
    pub const RETAINED_TYPES: Self = Self(9);
    pub const GLOBALS: Self = Self(10);
    pub const IMPORTS: Self = Self(11);

    pub const COUNT: Self = Self(8);
    pub const LOWER_BOUND: Self = Self(9);
    pub const UPPER_BOUND: Self = Self(10);
    pub const STRIDE: Self = Self(11);

    pub const DATA_LOCATION: Self = Self(8);
    pub const ASSOCIATED: Self = Self(9);
    pub const ALLOCATED: Self = Self(10);
    pub const RANK: Self = Self(11);
    /// Of a string type, beside its `DATA_LOCATION`.
    pub const LENGTH: Self = Self(9);

    pub const MACROS: Self = Self(8);
    pub const INCLUDE_PATH: Self = Self(9);
    pub const API_NOTES: Self = Self(10);
}

/// Any debug node, with references of type `R`. The fields that its kind lacks are zero.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Record<R> {
    pub kind: Kind,
    pub tag: u32,
    pub line: u32,
    pub column: u32,
    /// See [`super::dwarf::flag`].
    pub flags: u32,
    /// See [`super::dwarf::trait_flag`].
    pub traits: u32,
    /// See [`Kind`].
    pub number: u32,
    /// In bits. Texts, lists and expressions keep their length here, and their start in `offset`.
    pub size: u64,
    pub offset: u64,
    pub links: [R; 12],
}

impl<R: Copy> Record<R> {
    /// The same record with other references.
    pub fn map<S>(&self, convert: impl FnMut(R) -> S) -> Record<S> {
        let Self { kind, tag, line, column, flags, traits, number, size, offset, links } = *self;
        Record { kind, tag, line, column, flags, traits, number, size, offset, links: links.map(convert) }
    }
}

impl<R> Index<Link> for Record<R> {
    type Output = R;

    fn index(&self, link: Link) -> &R {
        &self.links[link.0]
    }
}

impl<R> IndexMut<Link> for Record<R> {
    fn index_mut(&mut self, link: Link) -> &mut R {
        &mut self.links[link.0]
    }
}

pub type Node = Record<NodeId>;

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

/// A node of a [`Graph`]. The default is [`NodeId::NONE`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub(crate) u32);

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

/// Where an instruction came from. Locations far outnumber all other nodes, so they stay outside the graph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Location {
    pub line: u32,
    pub column: u32,
    pub scope: NodeId,
    pub inlined_at: NodeId,
}

/// The debug nodes of a module. References may form cycles.
#[derive(Clone, Debug)]
pub struct Graph {
    nodes: Vec<Node>,
    bytes: Vec<u8>,
    items: Vec<NodeId>,
    words: Vec<u64>,
}

impl Default for Graph {
    fn default() -> Self {
        Self { nodes: vec![Node::default()], bytes: Vec::new(), items: Vec::new(), words: Vec::new() }
    }
}

impl Graph {
    /// One more than the largest [`NodeId::index`].
    pub fn bound(&self) -> usize {
        self.nodes.len()
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        (1..self.nodes.len() as u32).map(NodeId)
    }

    pub fn add(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        NodeId(self.nodes.len() as u32 - 1)
    }

    /// The empty text is the null reference, as in LLVM.
    pub fn add_text(&mut self, text: &[u8]) -> NodeId {
        if text.is_empty() {
            return NodeId::NONE;
        }
        let node = self.store_text(text);
        self.add(node)
    }

    pub fn add_list(&mut self, items: &[NodeId]) -> NodeId {
        let node = self.store_list(items);
        self.add(node)
    }

    pub fn add_expression(&mut self, words: &[u64]) -> NodeId {
        let node = self.store_expression(words);
        self.add(node)
    }

    pub fn add_constant(&mut self, width: u64, bits: u64) -> NodeId {
        self.add(Node { size: width, offset: bits, ..Node::new(Kind::Constant, 0) })
    }

    pub(crate) fn store_text(&mut self, text: &[u8]) -> Node {
        store(Kind::Text, &mut self.bytes, text)
    }

    pub(crate) fn store_list(&mut self, items: &[NodeId]) -> Node {
        store(Kind::List, &mut self.items, items)
    }

    pub(crate) fn store_expression(&mut self, words: &[u64]) -> Node {
        store(Kind::Expression, &mut self.words, words)
    }

    pub fn text(&self, id: NodeId) -> &[u8] {
        stored(Kind::Text, &self.bytes, &self[id])
    }

    pub fn list(&self, id: NodeId) -> &[NodeId] {
        stored(Kind::List, &self.items, &self[id])
    }

    pub fn expression(&self, id: NodeId) -> &[u64] {
        stored(Kind::Expression, &self.words, &self[id])
    }

    /// The value of a constant, read as signed.
    pub fn integer(&self, id: NodeId) -> Option<i64> {
        let node = &self[id];
        let unused = 64 - node.size.clamp(1, 64);
        (node.kind == Kind::Constant).then(|| (node.offset << unused) as i64 >> unused)
    }
}

fn store<T: Copy>(kind: Kind, pool: &mut Vec<T>, contents: &[T]) -> Node {
    let offset = pool.len() as u64;
    pool.extend_from_slice(contents);
    Node { offset, size: contents.len() as u64, ..Node::new(kind, 0) }
}

fn stored<'a, T>(kind: Kind, pool: &'a [T], node: &Node) -> &'a [T] {
    if node.kind == kind { &pool[node.offset as usize..][..node.size as usize] } else { &[] }
}

impl Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }
}

impl IndexMut<NodeId> for Graph {
    fn index_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id.index()]
    }
}
