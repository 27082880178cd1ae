//! A debug node as the list of all its fields, which is the form in which text and bitcode meet.

use smallvec::{SmallVec, smallvec};

use super::dwarf::{flag, tag};
use super::fields::{self, Class, Field};
use super::{Graph, Kind, Link, Location, Node, NodeId};
use crate::bitstream::{rotate_sign, unrotate_sign};

/// The first word has this bit for the field of the form [`fields::Form::SecondBit`].
pub const SECOND_BIT: u64 = 2;
/// From LLVM 22 on, this bit of a unit's language marks one of DWARF 6's names.
pub const NAMED_LANGUAGE: u64 = 1 << 63;
/// DWARF 6's names for C, C++, Fortran, Julia, OpenCL C, Python, Rust, HIP, C++ for OpenCL and SYCL, and their codes.
#[rustfmt::skip]
const NAMED_LANGUAGES: [(u32, u32); 10] = [
    (3, 0x0c), (4, 0x21), (9, 0x0e), (0x0d, 0x1f), (0x14, 0x15), (0x17, 0x14), (0x19, 0x1c), (0x1d, 0x21), (0x24, 0x21),
    (0x25, 0x21),
];
/// An enumerator has the width of its value at this position, and the value from the other on.
pub const WIDTH_AT: usize = 1;
pub const VALUE_AT: usize = 3;

/// The words are those of the record in bitcode, but a reference is the index of a [`NodeId`].
pub struct Record {
    pub class: &'static Class,
    pub words: SmallVec<[u64; 26]>,
}

impl Record {
    /// Makes a record in LLVM 22's form, with the default in every field.
    pub fn new(class: &'static Class) -> Self {
        let mut words: SmallVec<_> = smallvec![0; class.lengths[1]];
        for row in class.rows.iter().filter(|row| row.default != 0) {
            words[row.at] = row.default;
        }
        words[0] = class.version;
        Self { class, words }
    }

    pub fn of_location(location: Location) -> Self {
        let class = Class::with_code(fields::LOCATION).expect("the table has it");
        let Location { line, column, scope, inlined_at, marks } = location;
        let mut words: SmallVec<_> = [0, line, column, scope.0, inlined_at.0, 0].into_iter().map(u64::from).collect();
        if marks != 0 {
            words.pop();
            words.extend(location.unpack_marks());
        }
        Self { class, words }
    }

    /// Gives a field that the record may be too short for.
    pub fn word(&self, at: usize) -> u64 {
        self.words.get(at).copied().unwrap_or(0)
    }

    pub fn set(&mut self, at: usize, word: u64) {
        if at >= self.words.len() {
            self.words.resize(at + 1, 0);
        }
        self.words[at] = word;
    }

    pub fn references_mut(&mut self, mut change: impl FnMut(usize, &mut u64)) {
        let head = self.words[0];
        for row in self.class.rows.iter().filter(|row| self.class.is_reference(row, head)) {
            if let Some(word) = self.words.get_mut(row.at) {
                change(row.at, word);
            }
        }
    }

    /// Tells whether the record has the class's version, and every field that a [`Node`] keeps.
    pub fn is_readable(&self) -> bool {
        let has = |row: &fields::Row| {
            // A file has no source unless it says so.
            row.at < self.words.len() || matches!(row.field, Field::Fixed(_) | Field::To(Link::Source))
        };
        self.word(0) & self.class.version == self.class.version && self.class.rows.iter().all(has)
    }

    /// Gives what SPIR-V can carry of a readable record. If the size and the offset are references, it gives those too,
    /// and [`Graph::settle_extent`] must follow.
    pub fn node(&self) -> (Node, Option<[NodeId; 2]>) {
        let (class, head) = (self.class, self.words[0]);
        if class.kind == Kind::Other {
            return (Node::default(), None);
        }
        let mut node = Node { is_distinct: head & 1 != 0, ..Node::new(class.kind, 0) };
        for row in class.rows {
            let word = self.word(row.at);
            match row.field {
                Field::Tag => node.tag = word as u32,
                Field::Line => node.line = word as u32,
                Field::Column => node.column = word as u32,
                Field::Flags => node.flags = word as u32,
                Field::Traits => node.traits = word as u32,
                Field::Trait(bit) => node.traits |= if word != 0 { bit } else { 0 },
                Field::Number if class.kind == Kind::Unit && word & NAMED_LANGUAGE != 0 => {
                    node.number = NAMED_LANGUAGES.iter().find(|row| row.0 == word as u32).map_or(1, |row| row.1);
                }
                Field::Number => node.number = word as u32,
                Field::Size => node.size = word,
                Field::Offset => node.offset = word,
                Field::To(link) => {
                    let link = node.link_for(link);
                    node[link] = NodeId(word as u32);
                }
                Field::Fixed(_) => {}
            }
        }
        match class.code {
            fields::ENUMERATOR => {
                let (unused, is_unsigned) = (64 - self.words[WIDTH_AT].clamp(1, 64), head & SECOND_BIT != 0);
                let high = unrotate_sign(node.offset) << unused;
                node.offset = if is_unsigned { high >> unused } else { (high as i64 >> unused) as u64 };
                node.number = is_unsigned.into();
            }
            fields::TEMPLATE_TYPE => node.tag = tag::TEMPLATE_TYPE,
            fields::SUBRANGE_TYPE => node.tag = tag::TYPEDEF,
            _ if class.kind == Kind::Namespace && head & SECOND_BIT != 0 => node.flags = flag::EXPORT_SYMBOLS,
            _ => {}
        }
        (node, (head & class.sizes_are_nodes != 0).then(|| [node.size, node.offset].map(|it| NodeId(it as u32))))
    }

    /// Gives the place that a record of a `DILocation` names. Marks that are too large are left out.
    pub fn location(&self) -> Location {
        let [line, column, scope, inlined_at] = [1, 2, 3, 4].map(|at| self.word(at) as u32);
        let marks = Location::pack_marks([5, 6, 7].map(|at| self.word(at))).unwrap_or(0);
        Location { line, column, scope: NodeId(scope), inlined_at: NodeId(inlined_at), marks }
    }

    /// Names a part that neither the table of fields nor text in the same form can hold.
    pub fn unlisted_part(&self) -> Option<String> {
        let class = self.class;
        let listed = class.rows.iter().map(|row| row.at + 1).max().unwrap_or(1);
        match class.code {
            _ if !class.is_complete() => Some(format!("`!{}`", class.name)),
            fields::DERIVED_TYPE if self.word(listed - 1) != 0 => Some("the authentication of pointers".to_owned()),
            fields::ENUMERATOR => (self.words[WIDTH_AT] > 128).then(|| "an enumerator of over 128 bits".to_owned()),
            _ => (self.words.len() > listed).then(|| format!("the unknown fields of a `!{}`", class.name)),
        }
    }
}

impl Node {
    /// Says where the node keeps what its class has in one field for several purposes.
    fn link_for(&self, link: Link) -> Link {
        match (link, self.kind, self.tag) {
            (Link::Value, Kind::DerivedType, tag::MEMBER_POINTER) => Link::Target,
            (Link::Value, Kind::TemplateParameter, tag::TEMPLATE_PACK) => Link::Elements,
            _ => link,
        }
    }

    fn field(&self, field: Field) -> u64 {
        match field {
            Field::Tag => self.tag.into(),
            Field::Line => self.line.into(),
            Field::Column => self.column.into(),
            Field::Flags => self.flags.into(),
            Field::Traits => self.traits.into(),
            Field::Trait(bit) => (self.traits & bit != 0).into(),
            Field::Number => self.number.into(),
            Field::Size => self.size,
            Field::Offset => self.offset,
            Field::To(link) => self[self.link_for(link)].0.into(),
            Field::Fixed(word) => word,
        }
    }
}

impl Graph {
    /// Gives the record of a debug node. One that is not verbatim gets LLVM 14's form, which every release reads.
    pub(crate) fn record(&self, id: NodeId) -> Option<Record> {
        let (node, class) = (&self[id], Class::of(&self[id])?);
        if node.kind == Kind::Verbatim {
            let fields = self.numbers_of(node).iter().zip(self.items_of(node));
            return Some(Record {
                class,
                words: fields.map(|(number, target)| number | u64::from(target.0)).collect(),
            });
        }
        let mut record = Record { class, words: smallvec![0; class.lengths[0]] };
        for row in class.rows {
            if row.at < class.lengths[0] || node.field(row.field) != 0 {
                record.set(row.at, node.field(row.field));
            }
        }
        let has_second_bit = match node.kind {
            Kind::Namespace => node.flags & flag::EXPORT_SYMBOLS != 0,
            Kind::Enumerator => node.number != 0,
            _ => false,
        };
        record.words[0] = u64::from(node.is_distinct) | class.version | if has_second_bit { SECOND_BIT } else { 0 };
        if class.code == fields::ENUMERATOR {
            (record.words[WIDTH_AT], record.words[VALUE_AT]) = (64, rotate_sign(node.offset as i64));
        }
        Some(record)
    }

    /// Gives a node that keeps the whole record.
    pub(crate) fn store_record(&mut self, mut record: Record) -> Node {
        let mut references = vec![NodeId::NONE; record.words.len()];
        record.references_mut(|at, word| references[at] = NodeId(std::mem::take(word) as u32));
        let (tag, is_distinct) = (record.class.code, record.words[0] & 1 != 0);
        Node { tag, is_distinct, ..self.store_verbatim(&record.words, &references) }
    }

    /// Gives a type the size and the offset that these nodes hold. One that is no constant counts as 0.
    pub(crate) fn settle_extent(&mut self, ty: NodeId, extent: [NodeId; 2]) {
        let [size, offset] = extent.map(|it| if self[it].kind == Kind::Constant { self[it].offset } else { 0 });
        (self[ty].size, self[ty].offset) = (size, offset);
    }

    /// Gives the place that a node names, if it is a `DILocation`.
    #[inline]
    pub(crate) fn location(&self, id: NodeId) -> Option<Location> {
        let node = &self[id];
        match (node.kind, node.tag) {
            (Kind::Location, _) => {
                let (scope, inlined_at) = (node[Link::Scope], node[Link::Target]);
                Some(Location { line: node.line, column: node.column, scope, inlined_at, marks: 0 })
            }
            (Kind::Verbatim, fields::LOCATION) => self.record(id).map(|record| record.location()),
            _ => None,
        }
    }
}
