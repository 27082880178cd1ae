//! Turns types into entries, within what the validator accepts.

use spivot_common::debug::dwarf::{
    self, ADDRESS_SPACES, COMPOSITES, ENCODINGS, Numbers, QUALIFIERS, encoding, flag, tag,
};
use spivot_common::debug::layout::{Field, Op};
use spivot_common::spirv::{MAX_INSTRUCTION_WORDS, StorageClass};
use spivot_llvm::metadata::{Kind, Link, Node, NodeId};

use super::Ids;
use super::entities::Entities;
use super::entry::{Entry, Item};

const MAX_VECTOR_LANES: u32 = 4;
/// The longest list that leaves room for any instruction's other operands. It is even, for enumerators.
const MAX_LIST: usize = MAX_INSTRUCTION_WORDS - 15;

/// Steps over a typedef, or over a derived type that SPIR-V has no instruction for.
pub fn under_typedef(node: &Node) -> Option<NodeId> {
    let stays = node.is_pointer() || node.tag == tag::MEMBER_POINTER || QUALIFIERS.to_spirv(node.tag).is_some();
    (node.kind == Kind::DerivedType && !stays).then(|| node[Link::Type])
}

impl Entities<'_> {
    /// The validator lets a `DebugTypedef` rename only a basic type, so any other typedef gives way to the type under
    /// it.
    pub(super) fn ty(&mut self, id: NodeId) -> Item {
        if self.info.is_intels_dialect && self.graph[id].is(Kind::DerivedType, tag::TYPEDEF) {
            return self.entity(id);
        }
        let under = self.under_typedefs.end(self.graph, id);
        match self.graph[under].kind {
            Kind::BasicType if self.graph[under].tag == tag::UNSPECIFIED && self.graph[under][Link::Name].is_none() => {
                Item::Nothing
            }
            Kind::BasicType if self.graph[id].tag == tag::TYPEDEF => self.entity(id),
            Kind::BasicType | Kind::DerivedType | Kind::CompositeType | Kind::FunctionType | Kind::StringType => {
                self.entity(under)
            }
            _ => Item::Nothing,
        }
    }

    pub(super) fn translate_type(&mut self, id: NodeId, out: &mut dyn Ids) -> Entry {
        let node = &self.graph[id];
        let base = node[Link::Type];
        match (node.kind, node.tag) {
            (Kind::FunctionType, _) => self.signature(node),
            (Kind::StringType, _) => {
                let name = Item::Id(out.string("char"));
                let character = self.basic(name, 8, encoding::UNSIGNED_CHAR, out);
                let count = self.count(node[Link::Length], out).or_else(|| self.length(node.size / 8, out));
                array(self.section.push(character), count, out)
            }
            (Kind::DerivedType, tag::TYPEDEF) if self.info.is_intels_dialect => {
                self.declared(Op::Typedef, node, out).with(Field::Type, self.ty(base))
            }
            (Kind::DerivedType, tag::TYPEDEF) => {
                let basic = self.under_typedefs.end(self.graph, id);
                let basic = self.entity(basic);
                self.declared(Op::Typedef, node, out).with(Field::Type, basic)
            }
            (Kind::DerivedType, tag::MEMBER_POINTER) => Entry::new(Op::TypePtrToMember)
                .with(Field::Type, self.ty(base))
                .with(Field::Target, self.ty(node[Link::Target])),
            (Kind::DerivedType, other) => match QUALIFIERS.to_spirv(other) {
                Some(qualifier) => {
                    Entry::new(Op::TypeQualifier).with(Field::Type, self.ty(base)).with_number(Field::Choice, qualifier)
                }
                None => self.pointer(node, out),
            },
            (Kind::CompositeType, tag::ARRAY) => self.array(node, out),
            (Kind::CompositeType, tag::ENUMERATION) => self.enumeration(id, out),
            _ if node.is_class() => self.class(id, out),
            _ => {
                let encoding = if node.is(Kind::BasicType, tag::BASE) { node.number } else { 0 };
                let name = self.text(node[Link::Name], out);
                self.basic(name, node.size, encoding, out)
            }
        }
    }

    fn basic(&self, name: Item, size: u64, encoding: u32, out: &mut dyn Ids) -> Entry {
        Entry::new(Op::TypeBasic)
            .with(Field::Name, name)
            .with(Field::Size, self.size(size, out))
            .with_number(Field::Choice, ENCODINGS.to_spirv(encoding).unwrap_or(0))
            .with_number(Field::Flags, 0)
    }

    fn size(&self, bits: u64, out: &mut dyn Ids) -> Item {
        self.constant(bits, out).unwrap_or_else(|| Item::Id(out.constant32(0)))
    }

    fn pointer(&mut self, node: &Node, out: &mut dyn Ids) -> Entry {
        let space = node.number.saturating_sub(1);
        let class = ADDRESS_SPACES.to_spirv(space).map_or(StorageClass::Function, StorageClass);
        if !self.section.set.is_non_semantic() {
            out.name_storage_class(class);
        }
        let kind = match node.tag {
            tag::REFERENCE => flag::LVALUE_REFERENCE,
            tag::RVALUE_REFERENCE => flag::RVALUE_REFERENCE,
            _ => 0,
        };
        let flags = node.flags & !(flag::LVALUE_REFERENCE | flag::RVALUE_REFERENCE) | kind;
        Entry::new(Op::TypePointer)
            .with(Field::Type, self.ty(node[Link::Type]))
            .with_number(Field::Choice, class.0)
            .with_number(Field::Flags, dwarf::flags_to_spirv(flags, 0, self.section.set))
    }

    pub(super) fn signature(&mut self, node: &Node) -> Entry {
        let mut list: Vec<_> =
            self.graph.list(node[Link::Elements]).iter().take(MAX_LIST).map(|&ty| self.ty(ty)).collect();
        match list.first_mut() {
            Some(result @ Item::Nothing) => *result = self.section.void(),
            Some(_) => {}
            None => list.push(self.section.void()),
        }
        let flags = dwarf::flags_to_spirv(node.flags, 0, self.section.set);
        Entry::new(Op::TypeFunction).with_number(Field::Flags, flags).with_list(list)
    }

    /// One instruction a dimension, because readers differ on what a second count means.
    fn array(&mut self, node: &Node, out: &mut dyn Ids) -> Entry {
        let graph = self.graph;
        let ranges = graph.list(node[Link::Elements]);
        let lane = self.representations.end(graph, node[Link::Type]);
        if let &[range] = ranges
            && node.flags & flag::VECTOR != 0
            && graph[lane].kind == Kind::BasicType
            && let Some(Ok(lanes @ 1..=MAX_VECTOR_LANES)) = graph.integer(graph[range][Link::Count]).map(u32::try_from)
        {
            return Entry::new(Op::TypeVector).with(Field::Type, self.entity(lane)).with_number(Field::Number, lanes);
        }
        let mut element = self.ty(node[Link::Type]);
        for &range in ranges.iter().skip(1).rev() {
            let inner = array(element, self.extent(&graph[range], out), out);
            element = self.section.push(inner);
        }
        array(element, ranges.first().and_then(|&range| self.extent(&graph[range], out)), out)
    }

    fn extent(&mut self, range: &Node, out: &mut dyn Ids) -> Option<Item> {
        self.count(range[Link::Count], out).or_else(|| {
            let lower = match range[Link::LowerBound] {
                NodeId::NONE => dwarf::first_index(self.graph[self.info.units[0]].number),
                bound => self.graph.integer(bound)?,
            };
            let distance = self.graph.integer(range[Link::UpperBound])?.checked_sub(lower)?;
            self.length(u64::try_from(distance).ok()? + 1, out)
        })
    }

    /// A positive constant, or a variable that is an unsigned integer of 32 or 64 bits.
    fn count(&mut self, id: NodeId, out: &mut dyn Ids) -> Option<Item> {
        let node = &self.graph[id];
        let ty = &self.graph[node[Link::Type]];
        let is_unsigned = ty.is(Kind::BasicType, tag::BASE) && ty.number == encoding::UNSIGNED;
        match node.kind {
            Kind::LocalVariable | Kind::GlobalVariable if is_unsigned && matches!(ty.size, 32 | 64) => {
                Some(self.entity(id))
            }
            _ => self.length(self.graph.integer(id)?.try_into().ok()?, out),
        }
    }

    fn length(&self, length: u64, out: &mut dyn Ids) -> Option<Item> {
        if length == 0 { None } else { self.constant(length, out) }
    }

    /// Gives an anonymous type the name of its typedef, which cannot be written.
    fn named(&mut self, op: Op, id: NodeId, out: &mut dyn Ids) -> Entry {
        let mut node = self.graph[id];
        if !self.info.is_intels_dialect {
            node[Link::Name] = node[Link::Name].or(self.typedef_names.get(&id).copied().unwrap_or_default());
        }
        self.declared(op, &node, out)
    }

    fn enumeration(&mut self, id: NodeId, out: &mut dyn Ids) -> Entry {
        let (graph, node) = (self.graph, &self.graph[id]);
        let mut list = Vec::new();
        for &enumerator in graph.list(node[Link::Elements]).iter().take(MAX_LIST / 2) {
            if let Some(value) = self.typed_constant(graph[enumerator].offset, 64, id, out) {
                list.extend([value, self.text(graph[enumerator][Link::Name], out)]);
            }
        }
        // The validator wants a size even of an enumeration that is only declared.
        let size = self.size(if (1..=128).contains(&node.size) { node.size } else { 32 }, out);
        let underlying = self.ty(node[Link::Type]);
        self.named(Op::TypeEnum, id, out).with(Field::Type, underlying).with(Field::Size, size).with_list(list)
    }

    /// Gives the size in bits, unless SPIR-V does not say it and readers differ: a fragment that does not fit fails.
    pub fn size_of(&mut self, ty: NodeId) -> Option<u64> {
        let node = &self.graph[self.representations.end(self.graph, ty)];
        Some(node.size).filter(|&size| size != 0 && (node.kind != Kind::DerivedType || node.tag == tag::POINTER))
    }

    pub fn numbers(&mut self, ty: NodeId) -> Numbers {
        Numbers::of(ty, self.graph, &mut self.representations)
    }

    /// The narrowest constant that gives the value of the low `width` bits when it is extended as its type says.
    fn typed_constant(&mut self, bits: u64, width: u64, ty: NodeId, out: &mut dyn Ids) -> Option<Item> {
        let numbers = self.numbers(ty);
        let value = numbers.extend(bits, width);
        if numbers.extend(value, 32) == value { Some(out.constant32(value as u32)) } else { out.constant64(value) }
            .map(Item::Id)
    }

    fn value(&mut self, node: &Node, out: &mut dyn Ids) -> Option<Item> {
        let value = Some(&self.graph[node[Link::Value]]).filter(|value| value.kind == Kind::Constant)?;
        self.typed_constant(value.offset, value.size, node[Link::Type], out)
    }

    fn class(&mut self, id: NodeId, out: &mut dyn Ids) -> Entry {
        let (graph, node) = (self.graph, &self.graph[id]);
        let mut list = Vec::new();
        for &element in graph.list(node[Link::Elements]).iter().take(MAX_LIST) {
            // The validator lets no method be listed. Each names the class as its parent.
            if graph[element].kind == Kind::Subprogram {
                let method = self.retain(element);
                if self.info.is_intels_dialect && !graph[element].is_definition() {
                    list.push(method);
                }
            } else if let member @ Item::Entry(_) = self.member(id, element, out) {
                list.push(member);
            }
        }
        self.template(id, out);
        let size = if node.flags & flag::FORWARD_DECLARATION == 0 { self.size(node.size, out) } else { Item::Nothing };
        let mut class = self.named(Op::TypeComposite, id, out);
        // The validator lets only OpenCL.DebugInfo.100 name members that come after their class.
        class.list_may_follow = !self.section.set.is_non_semantic() || self.info.is_intels_dialect;
        class
            .with_number(Field::Choice, COMPOSITES.to_spirv(node.tag).unwrap_or_default())
            .with(Field::Size, size)
            .with_list(list)
    }

    pub(super) fn member(&mut self, class: NodeId, id: NodeId, out: &mut dyn Ids) -> Item {
        if let Some(&member) = self.members.get(&(class, id)) {
            return member;
        }
        let (graph, mut node) = (self.graph, self.graph[id]);
        let mut entry = match (node.kind, node.tag) {
            (Kind::DerivedType, tag::INHERITANCE) => {
                let base = self.representations.end(graph, node[Link::Type]);
                if !graph[base].is_class() {
                    return Item::Absent;
                }
                node[Link::Type] = base;
                let has_union = graph[base].tag == tag::UNION || graph[class].tag == tag::UNION;
                if !self.info.is_intels_dialect && (self.section.set.is_non_semantic() || has_union) {
                    // The validator accepts no inheritance here. Debuggers look into a nameless member just as well.
                    let member = Node { flags: node.flags | flag::ARTIFICIAL, ..Node::default() };
                    self.placed(Op::TypeMember, &member, out)
                } else {
                    let flags = dwarf::flags_to_spirv(node.flags, 0, self.section.set);
                    Entry::new(Op::TypeInheritance).with_number(Field::Flags, flags)
                }
            }
            (Kind::DerivedType, tag::MEMBER | tag::VARIABLE) => self.placed(Op::TypeMember, &node, out),
            _ => return Item::Absent,
        };
        if node.flags & flag::STATIC_MEMBER != 0 {
            entry[Field::Value] = self.value(&node, out).unwrap_or_default();
        }
        let entry = entry
            .with(Field::Parent, self.entity(class))
            .with(Field::Type, self.ty(node[Link::Type]))
            .with(Field::Offset, self.size(node.offset, out))
            .with(Field::Size, self.size(node.size, out));
        let member = self.section.push(entry);
        self.members.insert((class, id), member);
        member
    }

    /// Adds the `DebugTypeTemplate` of a class or a function. Nothing refers to it, so it closes no cycle.
    ///
    /// The validator accepts no pack, and readers differ on the number of a template template parameter. So a
    /// pack gives its elements, and a template that is an argument becomes a declared class of its name.
    pub(super) fn template(&mut self, id: NodeId, out: &mut dyn Ids) {
        let graph = self.graph;
        let mut list = Vec::new();
        for outer in graph.list(graph[id][Link::TemplateParameters]) {
            let is_pack = graph[*outer].tag == tag::TEMPLATE_PACK;
            let elements =
                if is_pack { graph.list(graph[*outer][Link::Elements]) } else { std::slice::from_ref(outer) };
            for &element in elements.iter().take(MAX_LIST - list.len()) {
                let node = graph[element].with(Link::Name, graph[*outer][Link::Name]);
                let ty = if node.tag == tag::TEMPLATE_TEMPLATE {
                    let class = Node { flags: flag::FORWARD_DECLARATION, ..Node::default() }
                        .with(Link::Name, node[Link::Value]);
                    let class = self.declared(Op::TypeComposite, &class, out);
                    self.section.push(class.with_number(Field::Choice, 0).with(Field::Size, Item::Nothing))
                } else {
                    self.ty(node[Link::Type])
                };
                let value = self.value(&node, out).unwrap_or(Item::Nothing);
                let parameter = self.placed(Op::TypeTemplateParameter, &node, out);
                list.push(self.section.push(parameter.with(Field::Type, ty).with(Field::Value, value)));
            }
        }
        if !list.is_empty() {
            let template = Entry::new(Op::TypeTemplate).with(Field::Target, self.entity(id)).with_list(list);
            self.section.push(template);
        }
    }
}

/// Drivers read past the end of an array whose only count is a variable, so a dimension of 1 follows such a count.
fn array(element: Item, count: Option<Item>, out: &mut dyn Ids) -> Entry {
    let padding = count.and_then(Item::entry).map(|_| Item::Id(out.constant32(1)));
    Entry::new(Op::TypeArray).with(Field::Type, element).with_list(count.into_iter().chain(padding).collect())
}
