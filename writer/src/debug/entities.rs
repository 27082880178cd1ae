//! Turns files, scopes, functions and variables into entries. Types are in `types.rs`.

use rustc_hash::{FxHashMap, FxHashSet};
use spivot_common::debug::dwarf::{self, CHECKSUMS, IMPORTS, flag, tag};
use spivot_common::debug::expression::{op, without_address_space};
use spivot_common::debug::layout::{Field, Op, Set, note};
use spivot_common::spirv::MAX_INSTRUCTION_WORDS;
use spivot_llvm::ir::Module;
use spivot_llvm::metadata::{Graph, Kind, Link, Node, NodeId, Shortcuts};

use super::entry::{Entry, EntryId, Item};
use super::section::Section;
use super::{Ids, Plan};

/// The version of the debug format, as every producer for OpenCL writes it.
const FORMAT_VERSION: u32 = 0x10000;
/// What an `OpString` holds beside its opcode, its id and its NUL.
const MAX_STRING_BYTES: usize = 4 * (MAX_INSTRUCTION_WORDS - 3);

#[derive(Clone, Copy)]
pub struct Source {
    /// The `OpString` of its path.
    pub path: u32,
    /// Its `DebugSource`.
    pub id: u32,
}

/// Translates a node when it is first asked for, so the module holds only what its code and its units refer to.
pub struct Entities<'a> {
    pub(super) graph: &'a Graph,
    pub(super) info: &'a Plan,
    pub section: Section,
    /// The SPIR-V function of a subprogram, or the variable of a global.
    objects: FxHashMap<NodeId, u32>,
    /// The unit that lists a global, and the expression that places it.
    placements: FxHashMap<NodeId, (NodeId, NodeId)>,
    entries: Vec<Item>,
    pending: Vec<(EntryId, NodeId)>,
    sources: FxHashMap<NodeId, Source>,
    paths: FxHashMap<u32, u32>,
    /// The sources that have a note of their producer.
    producers: FxHashSet<u32>,
    /// Members by their class. Two classes may list the same node.
    pub(super) members: FxHashMap<(NodeId, NodeId), Item>,
    /// The first typedef of each type that has no name of its own.
    pub(super) typedef_names: FxHashMap<NodeId, NodeId>,
    pub(super) under_typedefs: Shortcuts,
    pub(super) representations: Shortcuts,
    sayable_scopes: Shortcuts,
}

impl<'a> Entities<'a> {
    pub fn new(graph: &'a Graph, info: &'a Plan, section: Section) -> Self {
        let mut placements = FxHashMap::default();
        for &unit in &info.units {
            for &placed in graph.list(graph[unit][Link::Globals]) {
                placements.entry(graph[placed][Link::Target]).or_insert((unit, graph[placed][Link::Value]));
            }
        }
        let typedefs = graph.ids().rev().map(|id| &graph[id]).filter(|node| node.is(Kind::DerivedType, tag::TYPEDEF));
        Self {
            graph,
            info,
            section,
            objects: FxHashMap::default(),
            placements,
            entries: vec![Item::Absent; graph.bound()],
            pending: Vec::new(),
            sources: FxHashMap::default(),
            paths: FxHashMap::default(),
            producers: FxHashSet::default(),
            members: FxHashMap::default(),
            typedef_names: typedefs.map(|node| (node[Link::Type], node[Link::Name])).collect(),
            under_typedefs: Shortcuts::new(super::types::under_typedef),
            representations: Shortcuts::new(Node::same_representation),
            sayable_scopes: Shortcuts::new(|node| {
                let skipped = matches!(node.kind, Kind::BlockFile | Kind::Module | Kind::CommonBlock);
                skipped.then(|| node[Link::Scope])
            }),
        }
    }

    /// Notes the id of the function or global variable that a node is attached to. All calls precede [`Self::start`].
    pub fn attach(&mut self, attachment: NodeId, id: u32) {
        let node = &self.graph[attachment];
        if node.kind == Kind::Subprogram {
            self.objects.insert(attachment, id);
        } else if node.kind == Kind::PlacedGlobal
            && without_address_space(self.graph.expression(node[Link::Value])).is_empty()
        {
            self.objects.insert(node[Link::Target], id);
        }
    }

    /// Writes the units, and what they list.
    pub fn start(&mut self, module: &Module, out: &mut dyn Ids) {
        let (graph, info) = (self.graph, self.info);
        for &unit in &info.units {
            self.entity(unit);
        }
        self.section.default_unit = self.entity(info.units[0]);
        self.complete(out);
        for &unit in &info.units {
            let listed = |link| graph.list(graph[unit][link]).iter().copied();
            // LLVM no longer keeps the imports of a function here, and would not find them again.
            let is_global =
                |&id: &NodeId| !matches!(graph[graph[id][Link::Scope]].kind, Kind::Subprogram | Kind::Block);
            for id in
                listed(Link::Elements).chain(listed(Link::RetainedTypes)).chain(listed(Link::Imports).filter(is_global))
            {
                self.retain(id);
            }
            for placed in listed(Link::Globals) {
                self.retain(graph[placed][Link::Target]);
            }
        }
        let attached = module.functions.items().iter().map(|function| function.subprogram);
        for declaration in attached.filter(|&node| !graph[node].is_definition()) {
            self.retain(declaration);
        }
        for &placed in module.variables.items().iter().flat_map(|variable| &variable.debug) {
            self.retain(graph[placed][Link::Target]);
        }
        self.complete(out);
    }

    /// The id of a scope, a call site or a variable.
    pub fn id(&mut self, node: NodeId, out: &mut dyn Ids) -> Option<u32> {
        let node = self.sayable_scopes.end(self.graph, node);
        let operand = self.entity(node);
        self.section.id(operand).or_else(|| {
            self.complete(out);
            self.section.id(operand)
        })
    }

    fn complete(&mut self, out: &mut dyn Ids) {
        while let Some((index, node)) = self.pending.pop() {
            self.section.entries[index as usize] = self.translate(node, out);
        }
        self.section.flush(out);
    }

    pub(super) fn entity(&mut self, node: NodeId) -> Item {
        if node.is_none() {
            return Item::Absent;
        }
        if self.entries[node.index()] == Item::Absent {
            self.pending.push((self.section.entries.len() as EntryId, node));
            self.entries[node.index()] = self.section.push(Entry::new(Op::InfoNone));
        }
        self.entries[node.index()]
    }

    /// Translates any node that the set can say, for its own sake or for an import.
    pub(super) fn retain(&mut self, id: NodeId) -> Item {
        let node = &self.graph[id];
        match node.kind {
            Kind::Subprogram | Kind::GlobalVariable | Kind::LocalVariable | Kind::Namespace => self.entity(id),
            Kind::Module if self.section.set == Set::Shader200 => self.entity(id),
            // Readers derived from Khronos's translator expect an eighth operand that the validator refuses.
            Kind::Import if self.section.set.is_non_semantic() && IMPORTS.to_spirv(node.tag).is_some() => {
                let target = node[Link::Target];
                let is_known = self.graph[target].kind != Kind::Import && self.retain(target) != Item::Nothing;
                if is_known { self.entity(id) } else { Item::Nothing }
            }
            _ => self.ty(id),
        }
    }

    fn parent(&mut self, scope: NodeId, unit: NodeId) -> Item {
        let scope = self.sayable_scopes.end(self.graph, scope);
        let node = &self.graph[scope];
        match node.kind {
            Kind::Block | Kind::Namespace => self.entity(scope),
            Kind::Subprogram if node.is_definition() => self.entity(scope),
            _ if node.is_class() => self.entity(scope),
            _ if self.graph[unit].kind == Kind::Unit => self.entity(unit),
            _ => self.section.default_unit,
        }
    }

    fn translate(&mut self, id: NodeId, out: &mut dyn Ids) -> Entry {
        let node = &self.graph[id];
        match node.kind {
            Kind::Unit => self.unit(node, out),
            Kind::Subprogram => self.function(id, out),
            Kind::GlobalVariable => self.global(id, out),
            Kind::LocalVariable => {
                let position = if node.number == 0 { Item::Absent } else { Item::Number(node.number) };
                let ty = self.ty(node[Link::Type]);
                self.declared(Op::LocalVariable, node, out).with(Field::Type, ty).with(Field::Number, position)
            }
            Kind::Block => self.declared(Op::LexicalBlock, node, out).with(Field::Name, Item::Absent),
            Kind::Namespace if self.section.set.is_non_semantic() => {
                let inline = Item::Id(out.boolean(node.flags & flag::EXPORT_SYMBOLS != 0));
                self.declared(Op::LexicalBlock, node, out).with(Field::Value, inline)
            }
            Kind::Namespace => self.declared(Op::LexicalBlock, node, out),
            Kind::Location => {
                let (scope, outer) = (self.parent(node[Link::Scope], NodeId::NONE), self.entity(node[Link::Target]));
                Entry::new(Op::InlinedAt)
                    .with_number(Field::Line, node.line)
                    .with(Field::Parent, scope)
                    .with(Field::Target, outer)
            }
            Kind::Import => {
                let target = self.retain(node[Link::Target]);
                let choice = IMPORTS.to_spirv(node.tag).unwrap_or_default();
                self.declared(Op::ImportedEntity, node, out)
                    .with_number(Field::Choice, choice)
                    .with(Field::Target, target)
            }
            Kind::Module => {
                let texts = [Link::Macros, Link::IncludePath, Link::ApiNotes].map(|link| self.text(node[link], out));
                let list = texts.into_iter().chain([Item::Number(node.number)]).collect();
                self.declared(Op::Module, node, out).with_list(list)
            }
            _ => self.translate_type(id, out),
        }
    }

    /// An entry with the name, the place, the parent and the flags of a node.
    pub(super) fn declared(&mut self, op: Op, node: &Node, out: &mut dyn Ids) -> Entry {
        let unit = if node.kind == Kind::Subprogram { node[Link::Unit] } else { NodeId::NONE };
        let parent = self.parent(node[Link::Scope], unit);
        self.placed(op, node, out).with(Field::Parent, parent)
    }

    pub(super) fn placed(&mut self, op: Op, node: &Node, out: &mut dyn Ids) -> Entry {
        let mut entry = Entry::new(op)
            .with(Field::Source, Item::Id(self.source(node[Link::File], out).id))
            .with_number(Field::Line, node.line)
            .with_number(Field::Column, node.column)
            .with_number(Field::Flags, dwarf::flags_to_spirv(node.flags, node.traits, self.section.set));
        if node.kind != Kind::Block {
            entry[Field::Name] = self.text(node[Link::Name], out);
        }
        if op.fields(self.section.set).any(|field| field == Field::LinkageName) {
            entry[Field::LinkageName] = self.text(node[Link::LinkageName], out);
        }
        entry
    }

    fn unit(&mut self, node: &Node, out: &mut dyn Ids) -> Entry {
        let set = self.section.set;
        let source = self.source(node[Link::File], out);
        let mut entry = Entry::new(Op::CompilationUnit)
            .with_number(Field::Version, FORMAT_VERSION)
            .with_number(Field::Number, self.info.dwarf_version)
            .with(Field::Source, Item::Id(source.id))
            .with_number(Field::Choice, dwarf::language_to_spirv(node.number, set));
        if set == Set::Shader200 {
            entry[Field::Text] = self.text(node[Link::Producer], out);
        } else if self.producers.insert(source.id) && !self.graph.text(node[Link::Producer]).is_empty() {
            self.note(source.path, &[note::PRODUCER.as_bytes(), self.graph.text(node[Link::Producer])].concat(), out);
        }
        entry
    }

    fn function(&mut self, id: NodeId, out: &mut dyn Ids) -> Entry {
        let (graph, node) = (self.graph, &self.graph[id]);
        let signature = match graph[node[Link::Type]].kind {
            Kind::FunctionType => self.entity(node[Link::Type]),
            _ => {
                let unknown = self.signature(&Node::default());
                self.section.push(unknown)
            }
        };
        if !node.is_definition() {
            return self.declared(Op::FunctionDeclaration, node, out).with(Field::Type, signature);
        }
        for &local in graph.list(node[Link::Elements]) {
            self.retain(local);
        }
        self.template(id, out);
        let declaration = &graph[node[Link::Target]];
        let declared = declaration.kind == Kind::Subprogram && !declaration.is_definition();
        let declaration = if declared { self.entity(node[Link::Target]) } else { Item::Absent };
        self.declared(Op::Function, node, out)
            .with(Field::Type, signature)
            .with_number(Field::Number, node.number)
            .with(Field::Value, self.objects.get(&id).map_or(Item::Nothing, |&function| Item::Id(function)))
            .with(Field::Declaration, declaration)
    }

    fn global(&mut self, id: NodeId, out: &mut dyn Ids) -> Entry {
        let (graph, node) = (self.graph, &self.graph[id]);
        let (unit, expression) = self.placements.get(&id).copied().unwrap_or_default();
        let value = match (self.objects.get(&id), graph.expression(expression)) {
            (Some(&variable), _) => Item::Id(variable),
            (None, &[op::CONSTU, value, op::STACK_VALUE]) => self.constant(value, out).unwrap_or(Item::Nothing),
            _ => Item::Nothing,
        };
        let member = node[Link::Target];
        let class = graph[member][Link::Scope];
        let declaration = if graph[class].is_class() { self.member(class, member, out) } else { Item::Absent };
        let (ty, parent) = (self.ty(node[Link::Type]), self.parent(node[Link::Scope], unit));
        self.placed(Op::GlobalVariable, node, out)
            .with(Field::Parent, parent)
            .with(Field::Type, ty)
            .with(Field::Value, value)
            .with(Field::Declaration, declaration)
    }

    pub fn source(&mut self, file: NodeId, out: &mut dyn Ids) -> Source {
        if let Some(&source) = self.sources.get(&file) {
            return source;
        }
        let (graph, node) = (self.graph, &self.graph[file]);
        let path = string(&path(graph, file), out);
        let is_new = !self.paths.contains_key(&path);
        let id = *self.paths.entry(path).or_insert_with(|| self.section.intern(&[Op::Source as u32, path], out));
        if is_new {
            if let Some((kind, _)) = CHECKSUMS.get((node.number as usize).wrapping_sub(1)) {
                let parts = [note::CHECKSUM.as_bytes(), kind.as_bytes(), b":", graph.text(node[Link::Checksum])];
                self.note(path, &parts.concat(), out);
            }
            if (1..=MAX_STRING_BYTES).contains(&graph.text(node[Link::Source]).len()) {
                self.note(path, graph.text(node[Link::Source]), out);
            }
        }
        self.sources.insert(file, Source { path, id });
        Source { path, id }
    }

    fn note(&mut self, path: u32, text: &[u8], out: &mut dyn Ids) {
        let text = string(text, out);
        self.section.intern(&[Op::Source as u32, path, text], out);
    }

    pub(super) fn text(&self, text: NodeId, out: &mut dyn Ids) -> Item {
        Item::Id(string(self.graph.text(text), out))
    }

    /// `None` if it needs 64 bits, which a 32-bit device may lack.
    pub(super) fn constant(&self, value: u64, out: &mut dyn Ids) -> Option<Item> {
        match u32::try_from(value) {
            Ok(narrow) => Some(Item::Id(out.constant32(narrow))),
            Err(_) => out.constant64(value).map(Item::Id),
        }
    }
}

fn path(graph: &Graph, file: NodeId) -> Vec<u8> {
    let [directory, name] = [Link::Directory, Link::Name].map(|link| graph.text(graph[file][link]));
    match directory.last() {
        Some(&last) if !dwarf::is_absolute(name) => [directory, if last == b'/' { b"" } else { b"/" }, name].concat(),
        _ => name.to_vec(),
    }
}

/// A name is only shown to people, so what a SPIR-V string cannot hold is replaced or cut off.
fn string(text: &[u8], out: &mut dyn Ids) -> u32 {
    let mut text = String::from_utf8_lossy(text);
    if text.contains('\0') {
        text = text.replace('\0', "\u{FFFD}").into();
    }
    out.string(&text[..text.floor_char_boundary(MAX_STRING_BYTES)])
}
