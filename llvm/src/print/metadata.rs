//! The spelling of metadata. Nodes are numbered as they are first named, each followed by those that it leads to.

use gimli::constants::{DwAte, DwLang, DwOp, DwTag};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{Printer, put, quoted};
use crate::ir::ConstantId;
use crate::metadata::dwarf::{CHECKSUMS, op, steps, tag};
use crate::metadata::fields::{Class, Field, Spelling};
use crate::metadata::{Kind, Link, Location, Node, NodeId};

/// `DIFlags` without their prefix. The first two bits are one number.
#[rustfmt::skip]
const FLAGS: [(u32, &str); 25] = [
    (3, "Public"), (1, "Private"), (2, "Protected"), (1 << 2, "FwdDecl"), (1 << 3, "AppleBlock"), (1 << 5, "Virtual"),
    (1 << 6, "Artificial"), (1 << 7, "Explicit"), (1 << 8, "Prototyped"), (1 << 10, "ObjectPointer"), (1 << 11, "Vector"),
    (1 << 12, "StaticMember"), (1 << 13, "LValueReference"), (1 << 14, "RValueReference"), (1 << 15, "ExportSymbols"),
    (1 << 18, "IntroducedVirtual"), (1 << 19, "BitField"), (1 << 20, "NoReturn"), (1 << 22, "TypePassByValue"),
    (1 << 23, "TypePassByReference"), (1 << 24, "EnumClass"), (1 << 25, "Thunk"), (1 << 26, "NonTrivial"),
    (1 << 28, "LittleEndian"), (1 << 29, "AllCallsDescribed"),
];
const TRAITS: [(u32, &str); 5] =
    [(1, "Virtual"), (2, "PureVirtual"), (1 << 2, "LocalToUnit"), (1 << 3, "Definition"), (1 << 4, "Optimized")];
/// LLVM's own operations, from `DW_OP_LLVM_fragment` on.
const OWN_OPERATIONS: [&str; 8] = [
    "fragment",
    "convert",
    "tag_offset",
    "entry_value",
    "implicit_pointer",
    "arg",
    "extract_bits_sext",
    "extract_bits_zext",
];
/// The last language that all releases know by name.
const LAST_NAMED_LANGUAGE: u32 = 0x25;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Numbered {
    Node(NodeId),
    Location(Location),
}

#[derive(Default)]
pub struct Numbers(IndexSet<Numbered, FxBuildHasher>);

/// A name after its `!`.
pub fn name(name: &str) -> String {
    let spell = |(index, byte): (usize, u8)| match byte {
        _ if byte.is_ascii_alphabetic() || b"-$._".contains(&byte) || index > 0 && byte.is_ascii_digit() => {
            char::from(byte).to_string()
        }
        _ => format!("\\{byte:02X}"),
    };
    name.bytes().enumerate().map(spell).collect()
}

fn named_or_number(name: Option<&str>, number: u64) -> String {
    name.map_or_else(|| number.to_string(), str::to_owned)
}

fn flags(mut bits: u32, prefix: &str, names: &[(u32, &str)]) -> String {
    let mut parts = Vec::new();
    for &(mask, name) in names {
        if bits & mask == mask {
            parts.push(format!("{prefix}{name}"));
            bits &= !mask;
        }
    }
    if bits != 0 || parts.is_empty() {
        parts.push(bits.to_string());
    }
    parts.join(" | ")
}

fn expression(words: &[u64]) -> String {
    let step = |step: &[u64]| {
        let own =
            OWN_OPERATIONS.get(step[0].wrapping_sub(op::FRAGMENT) as usize).map(|name| format!("DW_OP_LLVM_{name}"));
        let standard = u8::try_from(step[0]).ok().and_then(|code| DwOp(code).static_string());
        let mut parts = vec![own.unwrap_or_else(|| named_or_number(standard, step[0]))];
        parts.extend(step[1..].iter().map(u64::to_string));
        if let [op::CONVERT, _, encoding] = *step {
            parts[2] = named_or_number(DwAte(encoding as u8).static_string(), encoding);
        }
        parts.join(", ")
    };
    format!("!DIExpression({})", steps(words).map(step).collect::<Vec<_>>().join(", "))
}

impl Printer<'_> {
    /// The nodes of variables and of named metadata come first.
    pub(super) fn number_module_nodes(&mut self) {
        let module = self.module;
        let variables = module
            .variables
            .items()
            .iter()
            .flat_map(|it| it.debug.iter().chain(it.attachments.iter().map(|it| &it.node)));
        for &node in variables.chain(module.named_metadata.iter().flat_map(|(_, nodes)| nodes)) {
            self.number_node(Numbered::Node(node));
        }
    }

    fn number_node(&mut self, root: Numbered) -> usize {
        let (graph, mut pending) = (&self.module.metadata, vec![root]);
        while let Some(next) = pending.pop() {
            if !self.nodes.0.insert(next) {
                continue;
            }
            let references: Vec<_> = match next {
                Numbered::Node(node) => graph.references(node).collect(),
                Numbered::Location(location) => vec![location.scope, location.inlined_at],
            };
            let has_number = |node: &NodeId| {
                !node.is_none() && !matches!(graph[*node].kind, Kind::Text | Kind::Constant | Kind::Expression)
            };
            pending.extend(references.into_iter().rev().filter(has_number).map(Numbered::Node));
        }
        self.nodes.0.get_index_of(&root).unwrap_or(0)
    }

    pub(super) fn location_reference(&mut self, location: Location) {
        let number = self.number_node(Numbered::Location(location));
        put!(self, "!{number}");
    }

    pub(super) fn node_reference(&mut self, id: NodeId) {
        let graph = &self.module.metadata;
        match graph[id].kind {
            _ if id.is_none() => self.out += "null",
            Kind::Text => put!(self, "!{}", quoted(graph.text(id))),
            Kind::Constant => self.typed_constant(ConstantId(graph[id].number)),
            Kind::Expression => self.out += &expression(graph.expression(id)),
            _ => {
                let number = self.number_node(Numbered::Node(id));
                put!(self, "!{number}");
            }
        }
    }

    fn tuple(&mut self, items: &[NodeId]) {
        self.out += "!{";
        for (index, &item) in items.iter().enumerate() {
            self.out += if index == 0 { "" } else { ", " };
            self.node_reference(item);
        }
        self.out += "}\n";
    }

    pub(super) fn metadata(&mut self) {
        let (module, graph) = (self.module, &self.module.metadata);
        self.out.push('\n');
        for (key, nodes) in &module.named_metadata {
            put!(self, "!{} = ", name(key));
            self.tuple(nodes);
        }
        self.out.push('\n');
        for number in 0..self.nodes.0.len() {
            let (id, node) = match self.nodes.0[number] {
                Numbered::Node(id) => (id, graph[id]),
                Numbered::Location(Location { line, column, scope, inlined_at }) => {
                    let node = Node { line, column, ..Node::new(Kind::Location, 0) };
                    (NodeId::NONE, node.with(Link::Scope, scope).with(Link::Target, inlined_at))
                }
            };
            put!(self, "!{number} = {}", if node.is_distinct { "distinct " } else { "" });
            match Class::of(&node) {
                Some(class) => self.debug_node(class, &node),
                None => self.tuple(graph.list(id)),
            }
        }
    }

    fn debug_node(&mut self, class: &Class, node: &Node) {
        put!(self, "!{}(", class.name);
        let start = self.out.len();
        for &(name, spelling) in class.text {
            let before = self.out.len();
            put!(self, "{}{name}: ", if before == start { "" } else { ", " });
            if !self.field(node, spelling) {
                self.out.truncate(before);
            }
        }
        self.out += ")\n";
    }

    /// Tells whether the field is to be shown.
    fn field(&mut self, node: &Node, spelling: Spelling) -> bool {
        let (graph, number) = (&self.module.metadata, u64::from(node.number));
        let text = match spelling {
            Spelling::Plain(field) | Spelling::Boolean(field) if node.field(field) == 0 => return false,
            Spelling::Plain(Field::Tag) if matches!(node.tag, tag::BASE | tag::TEMPLATE_VALUE) => return false,
            Spelling::Plain(Field::To(link)) | Spelling::Always(Field::To(link)) => {
                let target = node[node.link_for(link)];
                if !matches!(link, Link::Name | Link::Directory)
                    && (graph[target].kind != Kind::Text || link == Link::Value)
                {
                    self.node_reference(target);
                    return true;
                }
                quoted(graph.text(target))
            }
            Spelling::Plain(field) | Spelling::Always(field) => match (field, node.field(field)) {
                (Field::Tag, tag) => named_or_number(DwTag(tag as u16).static_string(), tag),
                (Field::Flags, bits) => flags(bits as u32, "DIFlag", &FLAGS),
                (Field::Traits, bits) => flags(bits as u32, "DISPFlag", &TRAITS),
                (Field::Trait(_), bit) => (bit != 0).to_string(),
                (_, value) => value.to_string(),
            },
            Spelling::Bound(link) => match graph.integer(node[link]) {
                Some(bound) => bound.to_string(),
                None => return self.field(node, Spelling::Plain(Field::To(link))),
            },
            Spelling::Encoding | Spelling::ChecksumKind | Spelling::AddressSpace if number == 0 => return false,
            Spelling::ExportsSymbols if !node.has_second_bit() => return false,
            Spelling::Boolean(_) | Spelling::ExportsSymbols => "true".to_owned(),
            Spelling::Encoding => named_or_number(DwAte(number as u8).static_string(), number),
            Spelling::Language => named_or_number(
                DwLang(number as u16).static_string().filter(|_| node.number <= LAST_NAMED_LANGUAGE),
                number,
            ),
            Spelling::ChecksumKind => named_or_number(CHECKSUMS.get(number as usize - 1).map(|row| row.0), number),
            Spelling::AddressSpace => (number - 1).to_string(),
            Spelling::EnumeratorValue if number == 0 => (node.offset as i64).to_string(),
            Spelling::EnumeratorValue => node.offset.to_string(),
            Spelling::Literal(text) => text.to_owned(),
        };
        self.out += &text;
        true
    }
}
