//! Turns the debug section into a graph that passes LLVM's verifier, whatever the section holds.
//!
//! An operand of the wrong kind counts as missing, and an entry that cannot do without it is left out.
//! Types are in `types.rs`.

use rustc_hash::{FxHashMap, FxHashSet};
use spivot_common::debug::dwarf::{self, IMPORTS, flag, tag, trait_flag};
use spivot_common::debug::expression::op;
use spivot_common::debug::layout::{Field, Op};
use spivot_common::spirv::SourceLanguage;
use spivot_common::spirv::binary::Id;
use spivot_llvm::metadata::{Graph, Kind, Link, Node, NodeId, Order, Shortcuts};

use super::expression::Expression;
use super::section::{Entry, Section};

/// What has become of an entry.
#[derive(Clone, Copy, Default)]
pub struct Made {
    pub node: NodeId,
    /// The unit that it lies in.
    unit: NodeId,
    /// The function that it lies in. For a call site, the outermost one.
    pub function: NodeId,
}

#[derive(Clone)]
pub struct Nodes<'a> {
    pub section: Section<'a>,
    pub graph: Graph,
    pub first_unit: NodeId,
    pub dwarf_version: u32,
    /// The subprograms and placed globals that name an id as their function or variable.
    pub attachments: Vec<(Id, NodeId)>,
    pub(super) pointer_width: u64,
    pub(super) representations: Shortcuts,
    /// Arrays that became dimensions of others, and need no place of their own.
    pub(super) absorbed: Vec<NodeId>,
    made: Vec<Made>,
    files: FxHashMap<&'a [u8], NodeId>,
    /// A text is looked up by its address and its length.
    texts: FxHashMap<(usize, usize), NodeId>,
    /// The lists that are set last, because cycles run through them.
    lists: Vec<(NodeId, Link, NodeId)>,
    parameters: FxHashSet<(NodeId, u32)>,
}

impl<'a> Nodes<'a> {
    pub fn new(section: Section<'a>, pointer_width: u64) -> Self {
        let mut nodes = Self {
            made: vec![Made::default(); section.entries.len()],
            section,
            graph: Graph::default(),
            first_unit: NodeId::NONE,
            dwarf_version: 0,
            attachments: Vec::new(),
            pointer_width,
            representations: Shortcuts::new(Node::same_representation),
            absorbed: Vec::new(),
            files: FxHashMap::default(),
            texts: FxHashMap::default(),
            lists: Vec::new(),
            parameters: FxHashSet::default(),
        };
        let section = &nodes.section;
        let all = 0..section.entries.len() as u32;
        let (units, others): (Vec<_>, Vec<_>) =
            all.partition(|&index| section.entries[index as usize].op == Op::CompilationUnit);
        if !units.is_empty() {
            let (mut order, mut listed) = (Order::default(), Vec::new());
            for &unit in units.iter() {
                order.list(unit, &mut listed, |_, _| {});
            }
            others
                .iter()
                .for_each(|&root| order.list(root, &mut listed, |index, out| section.dependencies(index, out)));
            for index in listed {
                nodes.make(index);
            }
            nodes.set_lists();
        }
        nodes
    }

    pub fn made(&self, id: Id) -> Made {
        self.section.position(id).map_or_else(Made::default, |index| self.made[index as usize])
    }

    /// The node of an id, if it passes the test.
    pub fn node(&self, id: Id, fits: impl Fn(&Node) -> bool) -> NodeId {
        Some(self.made(id).node).filter(|&node| fits(&self.graph[node])).unwrap_or_default()
    }

    fn make(&mut self, index: u32) {
        let entry = self.section.entries[index as usize];
        if self.section.position(entry.id) != Some(index) {
            return;
        }
        let parent = self.section.parent(index).map_or_else(Made::default, |parent| self.made[parent as usize]);
        let is_local = self.graph[parent.node].is_local_scope();
        let mut made = Made { unit: parent.unit.or(self.first_unit), ..parent };
        let scope = Some(parent.node).filter(|&scope| holds_declarations(&self.graph[scope])).unwrap_or_default();
        made.node = match entry.op {
            Op::CompilationUnit => {
                made.unit = self.unit(&entry);
                made.unit
            }
            Op::Function | Op::FunctionDeclaration => self.function(index, scope, &mut made),
            Op::LexicalBlock if entry[Field::Name] != 0 => {
                let flags = if self.section.size(entry[Field::Value]) == 0 { 0 } else { flag::EXPORT_SYMBOLS };
                let namespace =
                    Node { flags, ..Node::new(Kind::Namespace, 0) }.with(Link::Name, self.text(entry[Field::Name]));
                self.graph.add(namespace.with(Link::Scope, scope))
            }
            Op::LexicalBlock if is_local => self.add_declared(Kind::Block, 0, &entry, scope),
            Op::LexicalBlockDiscriminator if is_local => self.add_declared(Kind::BlockFile, 0, &entry, scope),
            Op::InlinedAt if is_local => {
                let outer = self.node(entry[Field::Target], |node| node.kind == Kind::Location);
                if !outer.is_none() {
                    made.function = self.made(entry[Field::Target]).function;
                }
                let site =
                    Node { line: entry[Field::Line], column: entry[Field::Column], ..Node::new(Kind::Location, 0) };
                self.graph.add(site.with(Link::Scope, scope).with(Link::Target, outer))
            }
            Op::LocalVariable if is_local => self.local(&entry, parent),
            Op::InlinedVariable => {
                made = self.made(entry[Field::Target]);
                made.node
            }
            Op::GlobalVariable => self.global(&entry, scope.or(made.unit), made.unit),
            Op::ImportedEntity => self.import(&entry, scope.or(made.unit), made),
            Op::Module | Op::ModuleIntel if !self.section.text(entry[Field::Name]).is_empty() => {
                let mut module = self.declared(Kind::Module, 0, &entry, scope);
                for (link, &text) in [Link::Macros, Link::IncludePath, Link::ApiNotes].into_iter().zip(entry.list) {
                    module[link] = self.text(text);
                }
                module.number = entry.list.get(3).map_or(0, |&word| self.section.number(entry.set, word));
                self.graph.add(module)
            }
            _ => self.make_type(&entry, scope),
        };
        let node = &self.graph[made.node];
        if node.is(Kind::CompositeType, tag::ENUMERATION) && made.function.is_none() {
            self.lists.push((made.unit, Link::Elements, made.node));
        }
        self.made[index as usize] = made;
    }

    pub(super) fn text(&mut self, id: Id) -> NodeId {
        self.shared_text(self.section.text(id))
    }

    /// One node for each string of the module, however many name it.
    fn shared_text(&mut self, text: &'a [u8]) -> NodeId {
        *self.texts.entry((text.as_ptr().addr(), text.len())).or_insert_with(|| self.graph.add_text(text))
    }

    /// The file that a `DebugSource` or an `OpString` names.
    pub fn file(&mut self, id: Id) -> NodeId {
        let path = self.section.path(id);
        if let Some(&file) = self.files.get(path) {
            return file;
        }
        let split = path.iter().rposition(|&byte| byte == b'/').map(|slash| (&path[..slash], &path[slash + 1..]));
        let joins_again = |(directory, name): &(&[u8], &[u8])| {
            directory.last().is_some_and(|&last| last != b'/') && !name.is_empty() && !dwarf::is_absolute(name)
        };
        let (directory, name) = split.filter(joins_again).unwrap_or((&[], path));
        let mut file = Node::new(Kind::File, 0);
        file[Link::Name] = self.graph.add_text(name);
        file[Link::Directory] = self.graph.add_text(directory);
        if let Some(notes) = self.section.notes.get(path) {
            let (kind, digits) = notes.checksum.unwrap_or_default();
            file.number = kind;
            file[Link::Checksum] = self.graph.add_text(digits);
            file[Link::Source] = match notes.continuations.as_slice() {
                [] => self.shared_text(notes.source),
                rest => self.graph.add_text(&[notes.source, &rest.concat()].concat()),
            };
        }
        let file = self.graph.add(file);
        self.files.insert(path, file);
        file
    }

    /// A node with the names, the place and the flags of an entry.
    pub(super) fn declared(&mut self, kind: Kind, tag: u32, entry: &Entry, scope: NodeId) -> Node {
        let (flags, traits) = dwarf::flags_to_llvm(entry[Field::Flags]);
        let (line, column, number) = (entry[Field::Line], entry[Field::Column], entry[Field::Number]);
        let mut node = Node { line, column, number, flags, traits, ..Node::new(kind, tag) };
        let needs_file = line != 0 || matches!(kind, Kind::Block | Kind::BlockFile | Kind::Subprogram);
        if needs_file || !self.section.path(entry[Field::Source]).is_empty() {
            node[Link::File] = self.file(entry[Field::Source]);
        }
        node[Link::Name] = self.text(entry[Field::Name]);
        node[Link::LinkageName] = self.text(entry[Field::LinkageName]);
        node.with(Link::Scope, scope)
    }

    fn add_declared(&mut self, kind: Kind, tag: u32, entry: &Entry, scope: NodeId) -> NodeId {
        let node = self.declared(kind, tag, entry, scope);
        self.graph.add(node)
    }

    fn unit(&mut self, entry: &Entry) -> NodeId {
        let noted = self.section.notes.get(self.section.path(entry[Field::Source])).map(|notes| notes.producer);
        let producers = [self.section.text(entry[Field::Text]), noted.unwrap_or_default(), self.section.producer];
        let producer = producers.into_iter().find(|producer| !producer.is_empty()).unwrap_or_default();
        if (2..=5).contains(&entry[Field::Number]) {
            self.dwarf_version = self.dwarf_version.max(entry[Field::Number]);
        }
        let file = self.file(entry[Field::Source]);
        self.add_unit(file, entry[Field::Choice], producer)
    }

    fn add_unit(&mut self, mut file: NodeId, language: u32, producer: &'a [u8]) -> NodeId {
        if self.graph[file][Link::Name].is_none() {
            let name = self.graph.add_text(b"<unknown>");
            file = self.graph.add(Node::new(Kind::File, 0).with(Link::Name, name));
        }
        let unit = Node { number: dwarf::language_to_llvm(language), ..Node::new(Kind::Unit, 0) };
        let unit = unit.with(Link::File, file).with(Link::Producer, self.shared_text(producer));
        let unit = self.graph.add(unit);
        self.first_unit = self.first_unit.or(unit);
        unit
    }

    fn function(&mut self, index: u32, scope: NodeId, made: &mut Made) -> NodeId {
        let entry = self.section.entries[index as usize];
        let mut node = self.declared(Kind::Subprogram, 0, &entry, scope);
        node[Link::Scope] = scope.or(node[Link::File]);
        node[Link::Type] = match self.node(entry[Field::Type], |ty| ty.kind == Kind::FunctionType) {
            NodeId::NONE => self.signature(&[], 0),
            signature => signature,
        };
        if entry.op == Op::FunctionDeclaration {
            node.traits &= !trait_flag::DEFINITION;
            node.number = node.line;
            let declaration = self.graph.add(node);
            if self.graph[scope].is_class() {
                self.lists.push((scope, Link::Elements, declaration));
            }
            return declaration;
        }
        node.traits |= trait_flag::DEFINITION;
        node[Link::Unit] = made.unit;
        node[Link::Target] =
            self.node(entry[Field::Declaration], |it| it.kind == Kind::Subprogram && !it.is_definition());
        // A class that other modules may share can hold only the functions that it declares.
        if self.graph[scope].is_class()
            && !self.graph[scope][Link::LinkageName].is_none()
            && node[Link::Target].is_none()
        {
            node[Link::Scope] = node[Link::File];
        }
        node[Link::TemplateParameters] = self.template_parameters(self.section.template_parameters(index));
        self.graph[made.unit].traits |= node.traits & trait_flag::OPTIMIZED;
        made.function = self.graph.add(node);
        if self.section.position(entry[Field::Value]).is_none() && entry[Field::Value] != 0 {
            self.attachments.push((entry[Field::Value], made.function));
        }
        made.function
    }

    /// A subprogram for a function that has lines and nothing else.
    pub fn bare_function(&mut self, name: &[u8], file: NodeId, line: u32) -> NodeId {
        if self.first_unit.is_none() {
            self.add_unit(file, SourceLanguage::OpenCL_C.0, self.section.producer);
        }
        let function = Node { line, number: line, traits: trait_flag::DEFINITION, ..Node::new(Kind::Subprogram, 0) }
            .with(Link::Name, self.graph.add_text(name))
            .with(Link::File, file)
            .with(Link::Scope, file)
            .with(Link::Type, self.signature(&[], 0))
            .with(Link::Unit, self.first_unit);
        self.graph.add(function)
    }

    fn local(&mut self, entry: &Entry, parent: Made) -> NodeId {
        let mut node = self.declared(Kind::LocalVariable, 0, entry, parent.node);
        node[Link::Type] = self.object_type(entry[Field::Type]);
        if node.number > u16::MAX.into() || !self.parameters.insert((parent.function, node.number)) {
            node.number = 0;
        }
        let variable = self.graph.add(node);
        self.lists.push((parent.function, Link::Elements, variable));
        variable
    }

    fn global(&mut self, entry: &Entry, scope: NodeId, unit: NodeId) -> NodeId {
        let mut node = self.declared(Kind::GlobalVariable, 0, entry, scope);
        node[Link::Type] = self.object_type(entry[Field::Type]);
        node[Link::Target] = self.node(entry[Field::Declaration], |member| {
            member.is(Kind::DerivedType, tag::MEMBER)
                && member.flags & flag::STATIC_MEMBER != 0
                && !member[Link::Scope].is_none()
        });
        let variable = self.graph.add(node);
        let value = entry[Field::Value];
        let words = match self.section.constant(value) {
            Some((bits, _)) => vec![op::CONSTU, bits, op::STACK_VALUE],
            None => Expression::decode(&self.section, value).and_then(Expression::whole).unwrap_or_default(),
        };
        let placed = Node::new(Kind::PlacedGlobal, 0).with(Link::Target, variable);
        let placed = placed.with(Link::Value, self.graph.add_expression(&words));
        let placed = self.graph.add(placed);
        self.lists.push((unit, Link::Globals, placed));
        if words.is_empty() && self.section.position(value).is_none() {
            self.attachments.push((value, placed));
        }
        variable
    }

    fn import(&mut self, entry: &Entry, scope: NodeId, place: Made) -> NodeId {
        let target = self.node(entry[Field::Target], |target| {
            is_type(target)
                || matches!(target.kind, Kind::Subprogram | Kind::GlobalVariable | Kind::Namespace | Kind::Module)
        });
        let Some(tag) = IMPORTS.to_llvm(entry[Field::Choice]).filter(|_| !target.is_none()) else {
            return NodeId::NONE;
        };
        let import = self.declared(Kind::Import, tag, entry, scope).with(Link::Target, target);
        let import = self.graph.add(import);
        let is_local = self.graph[scope].is_local_scope();
        self.lists.push(if is_local {
            (place.function, Link::Elements, import)
        } else {
            (place.unit, Link::Imports, import)
        });
        import
    }

    fn set_lists(&mut self) {
        let mut members = Vec::new();
        for index in 0..self.made.len() {
            let (entry, class) = (self.section.entries[index], self.made[index].node);
            if entry.op == Op::TypeComposite && self.graph[class].is_class() {
                let is_method = |member: &Node| member.kind == Kind::Subprogram && !member.is_definition();
                let is_own = |member: &Node| (is_member(member) || is_method(member)) && member[Link::Scope] == class;
                let listed = entry.list.iter().map(|&member| self.node(member, is_own));
                members.extend(listed.filter(|member| !member.is_none()).map(|member| (class, Link::Elements, member)));
                self.graph[class][Link::TemplateParameters] =
                    self.template_parameters(self.section.template_parameters(index as u32));
            }
        }
        // A module that lists methods lists all that belong there. In any other, each joins the class that it names.
        let lists_methods = members.iter().any(|&(_, _, member)| self.graph[member].kind == Kind::Subprogram);
        members.extend(self.lists.drain(..).filter(|&(owner, ..)| !(lists_methods && self.graph[owner].is_class())));
        members.sort_by_key(|&(owner, link, _)| (owner, link));
        for list in members.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            let (owner, link, _) = list[0];
            self.graph[owner][link] = self.graph.add_list(&list.iter().map(|item| item.2).collect::<Vec<_>>());
        }
        self.retain_unused();
    }

    /// Lists the types and declarations that nothing else leads to with the first unit, where LLVM keeps them.
    fn retain_unused(&mut self) {
        let graph = &self.graph;
        let mut is_reached = vec![false; graph.bound()];
        for array in self.absorbed.iter() {
            is_reached[array.index()] = true;
        }
        let mut retained = Vec::new();
        let is_root = |node: &Node| node.kind == Kind::Unit || node.kind == Kind::Subprogram && node.is_definition();
        let may_be_retained = |node: &Node| is_type(node) || node.kind == Kind::Subprogram;
        let roots = graph.ids().filter(|&id| is_root(&graph[id]));
        let mut pending = Vec::new();
        for root in roots.chain(graph.ids().rev().filter(|&id| may_be_retained(&graph[id]))) {
            if !is_reached[root.index()] && !is_root(&graph[root]) {
                retained.push(root);
            }
            pending.push(root);
            while let Some(id) = pending.pop() {
                if !std::mem::replace(&mut is_reached[id.index()], true) {
                    pending.extend(graph.references(id));
                }
            }
        }
        if !retained.is_empty() {
            retained.reverse();
            self.graph[self.first_unit][Link::RetainedTypes] = self.graph.add_list(&retained);
        }
    }
}

fn holds_declarations(node: &Node) -> bool {
    node.is_local_scope() || node.is_class() || matches!(node.kind, Kind::Namespace | Kind::Module)
}

fn is_member(node: &Node) -> bool {
    node.kind == Kind::DerivedType && matches!(node.tag, tag::MEMBER | tag::INHERITANCE)
}

pub fn is_type(node: &Node) -> bool {
    use Kind::{BasicType, CompositeType, DerivedType, FunctionType, StringType};
    matches!(node.kind, BasicType | DerivedType | CompositeType | FunctionType | StringType) && !is_member(node)
}
