//! Turns the entries of types into nodes.

use spivot_common::debug::dwarf::{self, ADDRESS_SPACES, COMPOSITES, ENCODINGS, Numbers, QUALIFIERS, flag, tag};
use spivot_common::debug::layout::{Field, Op, Set};
use spivot_common::spirv::binary::Id;
use spivot_llvm::metadata::{Kind, Link, Node, NodeId};

use super::expression::Expression;
use super::nodes::{Nodes, is_type};
use super::section::Entry;

/// LLVM's count for an array of unknown length.
const UNKNOWN_COUNT: u64 = -1i64 as u64;
const MAX_MERGED_DIMENSIONS: usize = 16;

impl Nodes<'_> {
    /// A template parameter stands for its argument.
    fn ty(&self, id: Id) -> NodeId {
        let parameter = self.node(id, |node| node.is(Kind::TemplateParameter, tag::TEMPLATE_TYPE));
        self.node(id, is_type).or(self.graph[parameter][Link::Type])
    }

    /// The type of a variable, a member or an element, which LLVM cannot do without.
    pub(super) fn object_type(&mut self, id: Id) -> NodeId {
        match self.ty(id) {
            ty if ty.is_none() || self.graph[ty].kind == Kind::FunctionType => {
                self.graph.add(Node::new(Kind::BasicType, tag::UNSPECIFIED))
            }
            ty => ty,
        }
    }

    /// In bits, or 0 if it is unknown.
    pub fn size_of(&mut self, ty: NodeId) -> u64 {
        self.graph[self.representations.end(&self.graph, ty)].size
    }

    pub(super) fn make_type(&mut self, entry: &Entry, scope: NodeId) -> NodeId {
        let (base, choice) = (self.ty(entry[Field::Type]), entry[Field::Choice]);
        let size = self.section.size(entry[Field::Size]);
        let derived = |tag| Node::new(Kind::DerivedType, tag).with(Link::Type, base);
        let node = match entry.op {
            Op::TypeBasic => {
                let number = ENCODINGS.to_llvm(choice).unwrap_or(0);
                let tag = if number == 0 && size == 0 { tag::UNSPECIFIED } else { tag::BASE };
                Node { size, number, ..Node::new(Kind::BasicType, tag) }.with(Link::Name, self.text(entry[Field::Name]))
            }
            Op::TypePointer => {
                let (flags, _) = dwarf::flags_to_llvm(entry[Field::Flags]);
                let references = flag::LVALUE_REFERENCE | flag::RVALUE_REFERENCE;
                let tag = match flags & references {
                    flag::LVALUE_REFERENCE if !base.is_none() => tag::REFERENCE,
                    flag::RVALUE_REFERENCE if !base.is_none() => tag::RVALUE_REFERENCE,
                    _ => tag::POINTER,
                };
                let number = ADDRESS_SPACES.to_llvm(choice).map_or(0, |space| space + 1);
                Node { size: self.pointer_width, flags: flags & !references, number, ..derived(tag) }
            }
            Op::TypeQualifier => match QUALIFIERS.to_llvm(choice) {
                Some(tag) => derived(tag),
                None => return base,
            },
            Op::Typedef => self.declared(Kind::DerivedType, tag::TYPEDEF, entry, scope).with(Link::Type, base),
            Op::TypePtrToMember => {
                let words = if self.graph[base].kind == Kind::FunctionType { 2 } else { 1 };
                let class = self.object_type(entry[Field::Target]);
                Node { size: words * self.pointer_width, ..derived(tag::MEMBER_POINTER) }.with(Link::Target, class)
            }
            Op::TypeFunction => return self.signature(entry.list, dwarf::flags_to_llvm(entry[Field::Flags]).0),
            Op::TypeVector | Op::TypeArray | Op::TypeArrayDynamic => self.array(entry),
            Op::TypeSubrange => {
                let [lower, upper, count, stride] =
                    std::array::from_fn(|at| entry.list.get(at).map_or(NodeId::NONE, |&id| self.bound(id)));
                let range = if count.is_none() && !upper.is_none() {
                    Node::new(Kind::Subrange, 0).with(Link::UpperBound, upper)
                } else {
                    self.range(count)
                };
                range.with(Link::LowerBound, lower).with(Link::Stride, stride)
            }
            Op::TypeString => {
                let location = self.computed(entry[Field::Expression]);
                let string = Node { size, ..Node::new(Kind::StringType, tag::STRING) }
                    .with(Link::Name, self.text(entry[Field::Name]));
                let location = Some(location).filter(|&it| self.graph[it].kind == Kind::Expression).unwrap_or_default();
                let length = self.computed(entry[Field::Value]);
                let link =
                    if self.graph[length].kind == Kind::Expression { Link::LengthExpression } else { Link::Length };
                string.with(Link::StringLocation, location).with(link, length)
            }
            Op::TypeEnum => self.enumeration(entry, scope),
            Op::TypeComposite => {
                let tag = COMPOSITES.to_llvm(choice).unwrap_or(tag::STRUCTURE);
                Node { size, ..self.declared(Kind::CompositeType, tag, entry, scope) }
            }
            Op::TypeMember | Op::TypeInheritance => self.member(entry, scope),
            Op::TypeTemplateParameter | Op::TypeTemplateTemplateParameter | Op::TypeTemplateParameterPack => {
                self.template_parameter(entry)
            }
            _ => return NodeId::NONE,
        };
        self.graph.add(node)
    }

    pub fn signature(&mut self, types: &[Id], flags: u32) -> NodeId {
        let mut types: Vec<_> = types.iter().map(|&ty| self.ty(ty)).collect();
        // Only the last parameter may be missing, which stands for an ellipsis.
        for index in 1..types.len().saturating_sub(1) {
            if types[index].is_none() {
                types[index] = self.object_type(0);
            }
        }
        types.resize(types.len().max(1), NodeId::NONE);
        let types = self.graph.add_list(&types);
        self.graph.add(Node { flags, ..Node::new(Kind::FunctionType, 0) }.with(Link::Elements, types))
    }

    /// The node of a value that is known only at run time, which is a variable or an expression.
    fn computed(&mut self, id: Id) -> NodeId {
        match Expression::decode(&self.section, id).and_then(Expression::whole) {
            Some(words) => self.graph.add_expression(&words),
            None => self.node(id, |node| matches!(node.kind, Kind::LocalVariable | Kind::GlobalVariable)),
        }
    }

    fn bound(&mut self, id: Id) -> NodeId {
        match self.section.constant(id) {
            Some((bits, _)) => self.graph.add_constant(64, bits),
            None => self.computed(id),
        }
    }

    fn range(&mut self, count: NodeId) -> Node {
        let is_unknown = count.is_none() || self.graph.integer(count).is_some_and(|count| count < 0);
        let count = if is_unknown { self.graph.add_constant(64, UNKNOWN_COUNT) } else { count };
        Node::new(Kind::Subrange, 0).with(Link::Count, count)
    }

    fn array(&mut self, entry: &Entry) -> Node {
        let element = self.object_type(entry[Field::Type]);
        let mut array = Node::new(Kind::CompositeType, tag::ARRAY).with(Link::Type, element);
        let (mut counts, mut lower_bounds) = (entry.list, &[][..]);
        let mut ranges = Vec::new();
        if entry.op == Op::TypeVector {
            array.flags = flag::VECTOR;
            let lanes = self.graph.add_constant(64, entry[Field::Number].into());
            let range = self.range(lanes);
            ranges.push(self.graph.add(range));
            counts = &[];
        } else if entry.op == Op::TypeArrayDynamic {
            let (properties, rest) = counts.split_at(counts.len().min(4));
            for (link, &id) in [Link::DataLocation, Link::Associated, Link::Allocated].into_iter().zip(properties) {
                array[link] = self.computed(id);
            }
            let rank = properties.get(3).map_or(NodeId::NONE, |&rank| self.bound(rank));
            if matches!(self.graph[rank].kind, Kind::Constant | Kind::Expression) {
                array[Link::Rank] = rank;
            }
            counts = rest;
        } else if self.section.is_from_khronos && entry.set != Set::Shader200 && counts.len() % 2 == 0 {
            // That translator follows the counts with as many lower bounds.
            (counts, lower_bounds) = counts.split_at(counts.len() / 2);
        } else if let &[variable, padding] = counts
            && self.section.position(variable).is_some()
            && self.section.size(padding) == 1
        {
            counts = &counts[..1];
        }
        for (index, &count) in counts.iter().enumerate() {
            let mut range = self.node(count, |node| node.kind == Kind::Subrange);
            if range.is_none() {
                let count = self.bound(count);
                let lower = lower_bounds.get(index).map_or(NodeId::NONE, |&lower| self.bound(lower));
                let node = self.range(count).with(Link::LowerBound, lower);
                range = self.graph.add(node);
            }
            ranges.push(range);
        }
        if ranges.is_empty() {
            let range = self.range(NodeId::NONE);
            ranges.push(self.graph.add(range));
        }
        let element_size = self.size_of(element);
        let size = ranges.iter().try_fold(element_size, |size, &range| {
            let count = u64::try_from(self.graph.integer(self.graph[range][Link::Count])?).ok()?;
            size.checked_mul(if entry.op == Op::TypeVector { count.next_power_of_two() } else { count })
        });
        // An array of arrays is LLVM's array of several dimensions.
        let inner = self.graph[element];
        let inner_ranges = self.graph.list(inner[Link::Elements]);
        let is_plain =
            inner.is(Kind::CompositeType, tag::ARRAY) && inner.flags == 0 && inner[Link::DataLocation].is_none();
        if entry.op == Op::TypeArray && is_plain && inner_ranges.len() < MAX_MERGED_DIMENSIONS {
            ranges.extend(inner_ranges);
            array[Link::Type] = inner[Link::Type];
            self.absorbed.push(element);
        }
        Node { size: size.unwrap_or(0), ..array }.with(Link::Elements, self.graph.add_list(&ranges))
    }

    fn enumeration(&mut self, entry: &Entry, scope: NodeId) -> Node {
        let mut node = self.declared(Kind::CompositeType, tag::ENUMERATION, entry, scope);
        node.size = self.section.size(entry[Field::Size]);
        node[Link::Type] = self.ty(entry[Field::Type]);
        let numbers = Numbers::of_node(&node, &self.graph, &mut self.representations);
        let mut enumerators = Vec::new();
        for &[value, name] in entry.list.as_chunks().0 {
            let Some((bits, width)) = self.section.constant(value) else { continue };
            let (offset, number) = (numbers.extend(bits, width), (!numbers.signed).into());
            let enumerator =
                Node { offset, number, ..Node::new(Kind::Enumerator, 0) }.with(Link::Name, self.text(name));
            enumerators.push(self.graph.add(enumerator));
        }
        node.with(Link::Elements, self.graph.add_list(&enumerators))
    }

    fn value(&mut self, id: Id, ty: NodeId) -> NodeId {
        let Some((bits, width)) = self.section.constant(id) else { return NodeId::NONE };
        let numbers = Numbers::of(ty, &self.graph, &mut self.representations);
        self.graph.add_constant(numbers.width, numbers.extend(bits, width))
    }

    fn member(&mut self, entry: &Entry, scope: NodeId) -> Node {
        let class = Some(scope).filter(|&scope| self.graph[scope].is_class()).unwrap_or_default();
        let ty = self.object_type(entry[Field::Type]);
        let mut node = self.declared(Kind::DerivedType, tag::MEMBER, entry, class).with(Link::Type, ty);
        node.offset = self.section.size(entry[Field::Offset]);
        node.size = self.section.size(entry[Field::Size]);
        let is_nameless = node[Link::Name].is_none() && node.line == 0;
        let storage = self.size_of(ty);
        let is_bit_field = match entry.set {
            Set::Shader200 => entry[Field::Flags] & dwarf::SPIRV_BIT_FIELD != 0,
            _ => node.size < storage && self.graph[self.representations.end(&self.graph, ty)].holds_integer(),
        };
        if entry.op == Op::TypeInheritance {
            node.tag = tag::INHERITANCE;
        } else if entry.set.is_non_semantic()
            && is_nameless
            && node.flags & flag::ARTIFICIAL != 0
            && self.graph[ty].is_class()
        {
            node.tag = tag::INHERITANCE;
            node.flags &= !flag::ARTIFICIAL;
        } else if node.flags & flag::STATIC_MEMBER != 0 {
            node[Link::Value] = self.value(entry[Field::Value], ty);
        } else if is_bit_field && node.size != 0 && storage != 0 {
            node.flags |= flag::BIT_FIELD;
            node[Link::Value] = self.graph.add_constant(64, node.offset - node.offset % storage);
        }
        node
    }

    fn template_parameter(&mut self, entry: &Entry) -> Node {
        let name = self.text(entry[Field::Name]);
        let parameter = |tag| Node::new(Kind::TemplateParameter, tag).with(Link::Name, name);
        let ty = self.ty(entry[Field::Type]);
        match entry.op {
            Op::TypeTemplateParameterPack => {
                parameter(tag::TEMPLATE_PACK).with(Link::Elements, self.template_parameters(entry.list))
            }
            Op::TypeTemplateTemplateParameter => {
                parameter(tag::TEMPLATE_TEMPLATE).with(Link::Value, self.text(entry[Field::Text]))
            }
            _ if ty.is_none() || self.section.constant(entry[Field::Value]).is_none() => {
                parameter(tag::TEMPLATE_TYPE).with(Link::Type, ty)
            }
            _ => parameter(tag::TEMPLATE_VALUE)
                .with(Link::Type, ty)
                .with(Link::Value, self.value(entry[Field::Value], ty)),
        }
    }

    pub(super) fn template_parameters(&mut self, ids: &[Id]) -> NodeId {
        let parameters = ids.iter().map(|&id| self.node(id, |node| node.kind == Kind::TemplateParameter));
        let parameters: Vec<_> = parameters.filter(|parameter| !parameter.is_none()).collect();
        if parameters.is_empty() { NodeId::NONE } else { self.graph.add_list(&parameters) }
    }
}
