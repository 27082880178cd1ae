//! Scopes, lines and variable records inside functions.

use rustc_hash::{FxHashMap, FxHashSet};
use spivot_common::debug::expression::{Fragment, names_value, op};
use spivot_common::debug::layout::{Field, Op};
use spivot_common::spirv;
use spivot_common::spirv::binary::{Id, Instruction};
use spivot_llvm::builder::{Builder, DebugCopier};
use spivot_llvm::ir::Value;
use spivot_llvm::metadata::{Kind, Link, Location, Node, NodeId};

use super::expression::Expression;
use super::nodes::Nodes;
use super::section::{Entry, Section};
use crate::function::FunctionReader;
use crate::layout::{FunctionSpan, Layout};
use crate::module::ModuleReader;

#[derive(Clone)]
pub struct DebugReader<'a> {
    nodes: Nodes<'a>,
    copier: DebugCopier,
    /// Whether a function gets a subprogram from its first `OpLine`, because the module describes none.
    has_only_lines: bool,
    subprograms: FxHashMap<Id, NodeId>,
    files: FxHashMap<Id, NodeId>,
    /// A scope, for lines that lie in another file than its own.
    scopes_in_files: FxHashMap<(NodeId, NodeId), NodeId>,
    /// The expressions that were translated, by their id and by whether the fragment is kept.
    expressions: FxHashMap<(Id, bool), Made>,

    function: Option<Value>,
    subprogram: NodeId,
    scope: Scope,
    /// The file, line and column.
    line: (NodeId, u32, u32),
    location: Option<Location>,
    /// The first instruction after the present one that is no debug instruction: its offset, and whether it is a phi.
    next_code: (u32, bool),
}

#[derive(Clone, Copy, Default)]
struct Scope {
    node: NodeId,
    /// The subprogram that it lies in.
    function: NodeId,
    inlined_at: NodeId,
    /// False at the start of a block, where a line alone means the function's own scope.
    is_stated: bool,
}

#[derive(Clone, Copy)]
struct Made {
    node: NodeId,
    fragment: Option<Fragment>,
    is_known: bool,
    names_value: bool,
}

impl<'a> DebugReader<'a> {
    /// When all globals and functions are declared. `None` for a module that cannot have debug information.
    pub fn new(reader: &ModuleReader<'_, 'a>) -> Option<Self> {
        let layout = reader.layout;
        if layout.extended.is_empty() && layout.sources.iter().all(|inst| inst.op != spirv::Op::String) {
            return None;
        }
        let nodes = Nodes::new(Section::scan(layout.binary), reader.pointer_bits().into());
        let (builder, mut copier) = (reader.builder, DebugCopier::default());
        copier.catch_up(builder, &nodes.graph);
        let mut subprograms = FxHashMap::default();
        for &(id, node) in &nodes.attachments {
            if nodes.graph[node].kind == Kind::Subprogram {
                subprograms.entry(id).or_insert(node);
            } else if let Some(variable) = reader.global_value(id) {
                builder.attach_debug(variable, copier.copy(node));
            }
        }
        // No two functions may share a subprogram, so the first that names one gets it.
        let mut taken: FxHashSet<NodeId> = subprograms.values().copied().collect();
        for span in layout.functions.iter().filter(|_| nodes.section.has_non_semantic_set()) {
            let subprogram = defining_subprogram(&nodes, layout, span);
            if !subprogram.is_none() && !subprograms.contains_key(&span.header.id) && taken.insert(subprogram) {
                subprograms.insert(span.header.id, subprogram);
            }
        }
        Some(Self {
            has_only_lines: nodes.graph.ids().all(|id| nodes.graph[id].kind != Kind::Subprogram),
            nodes,
            copier,
            subprograms,
            files: FxHashMap::default(),
            scopes_in_files: FxHashMap::default(),
            expressions: FxHashMap::default(),
            function: None,
            subprogram: NodeId::NONE,
            scope: Scope::default(),
            line: Default::default(),
            location: None,
            next_code: (0, false),
        })
    }

    pub fn has_only_lines(&self) -> bool {
        self.has_only_lines
    }

    pub fn enter_function(&mut self, builder: &Builder, id: Id, function: Value) {
        (self.function, self.subprogram) = (Some(function), NodeId::NONE);
        self.attach(builder, self.subprograms.get(&id).copied().unwrap_or_default());
    }

    /// A scope and a line end with their block.
    pub fn enter_block(&mut self, builder: &Builder) {
        builder.set_debug_location(None);
        (self.scope, self.line, self.location, self.next_code) = Default::default();
    }

    pub fn finish(&self, builder: &Builder) {
        if !self.nodes.first_unit.is_none() {
            builder.finish_debug_info(self.nodes.dwarf_version);
        }
    }

    fn attach(&mut self, builder: &Builder, subprogram: NodeId) {
        if let Some(function) = self.function
            && !subprogram.is_none()
        {
            builder.attach_debug(function, self.copier.copy(subprogram));
            self.subprogram = subprogram;
        }
    }

    pub fn instruction(&mut self, reader: &FunctionReader<'_, 'a>, inst: &Instruction<'a>) {
        let builder = reader.builder;
        match (inst.op, inst.operands) {
            (spirv::Op::Line, &[file, line, column]) => self.set_line(builder, file, line, column),
            (spirv::Op::NoLine, _) => self.line = Default::default(),
            _ => {
                let Some(entry) = self.nodes.section.decode(inst) else { return };
                match entry.op {
                    Op::Line => self.set_line(builder, entry[Field::Source], entry[Field::Line], entry[Field::Column]),
                    Op::NoLine => self.line = Default::default(),
                    Op::Scope | Op::NoScope => self.set_scope(entry[Field::Parent], entry[Field::Target]),
                    Op::Declare | Op::Value => return self.record(reader, inst, &entry),
                    _ => return,
                }
            }
        }
        // A scope that a line follows at once locates nothing, and locations are dear.
        let next = reader.layout.binary.instructions_from(inst.offset).nth(1);
        let is_line = |next: Instruction| {
            let is_debug_line =
                || next.operands.get(1) == Some(&(Op::Line as u32)) && self.nodes.section.set_of(&next).is_some();
            next.op == spirv::Op::Line && next.operands.len() == 3 || is_debug_line()
        };
        if !next.is_some_and(is_line) {
            self.location = self.locate(builder, self.present_scope());
            reader.builder.set_debug_location(self.location);
        }
    }

    fn set_line(&mut self, builder: &Builder, source: Id, line: u32, column: u32) {
        let file = *self.files.entry(source).or_insert_with(|| self.nodes.file(source));
        self.line = (file, line, column);
        if let Some(function) = self.function.filter(|_| self.has_only_lines && self.subprogram.is_none()) {
            let subprogram = self.nodes.bare_function(&builder.name_of(function), file, line);
            self.copier.catch_up(builder, &self.nodes.graph);
            self.attach(builder, subprogram);
        }
    }

    /// A scope that does not belong to the function counts as none.
    fn set_scope(&mut self, scope: Id, call: Id) {
        let (scope, call) = (self.nodes.made(scope), self.nodes.made(call));
        let is_inlined = self.nodes.graph[call.node].kind == Kind::Location;
        let (inlined_at, outermost) =
            if is_inlined { (call.node, call.function) } else { (NodeId::NONE, scope.function) };
        self.scope = if self.nodes.graph[scope.node].is_local_scope() && outermost == self.subprogram {
            Scope { node: scope.node, function: scope.function, inlined_at, is_stated: true }
        } else {
            Scope { is_stated: true, ..Scope::default() }
        };
    }

    fn present_scope(&self) -> Scope {
        if self.scope.is_stated || self.line.0.is_none() {
            return self.scope;
        }
        Scope { node: self.subprogram, function: self.subprogram, ..self.scope }
    }

    fn locate(&mut self, builder: &Builder, scope: Scope) -> Option<Location> {
        let ((file, line, column), Scope { node: mut scope, inlined_at, .. }) = (self.line, scope);
        if !scope.is_none() && !file.is_none() && file != self.nodes.graph[scope][Link::File] {
            scope = *self.scopes_in_files.entry((scope, file)).or_insert_with(|| {
                self.nodes.graph.add(Node::new(Kind::BlockFile, 0).with(Link::Scope, scope).with(Link::File, file))
            });
            self.copier.catch_up(builder, &self.nodes.graph);
        }
        self.copier.location(Location { line, column, scope, inlined_at, marks: 0 })
    }

    fn record(&mut self, reader: &FunctionReader<'_, 'a>, inst: &Instruction<'a>, entry: &Entry) {
        let (builder, variable) = (reader.builder, self.nodes.made(entry[Field::Target]));
        let node = self.nodes.graph[variable.node];
        if node.kind != Kind::LocalVariable || self.precedes_phi(reader, inst) {
            return;
        }
        let location = if self.present_scope().function == variable.function {
            self.location
        } else if self.subprogram == variable.function {
            self.locate(builder, Scope { node: node[Link::Scope], ..Scope::default() })
        } else {
            None
        };
        let Some(location) = location else { return };
        let mut expression = self.expression(builder, entry[Field::Expression], true);
        if let Some(Fragment { offset, size }) = expression.fragment {
            // LLVM wants a fragment to be a proper part of its variable.
            match self.nodes.size_of(node[Link::Type]) {
                whole if offset == 0 && size == whole => {
                    expression = self.expression(builder, entry[Field::Expression], false)
                }
                whole if size == 0 || offset.checked_add(size).is_none_or(|end| whole != 0 && end > whole) => return,
                _ => {}
            }
        }
        let declares = entry.op == Op::Declare && !expression.names_value;
        let is_known = expression.is_known && entry.list.is_empty() && (declares || entry.op == Op::Value);
        let is_undefined = || reader.module.definition(entry[Field::Value]).is_ok_and(|it| it.op == spirv::Op::Undef);
        let value = reader.value_so_far(entry[Field::Value]).filter(|_| is_known && !is_undefined());
        builder.debug_record(
            self.copier.copy(variable.node),
            self.copier.copy(expression.node),
            location,
            value,
            declares,
        );
    }

    /// LLVM has no place for a record among the phis of a block.
    fn precedes_phi(&mut self, reader: &FunctionReader<'_, 'a>, inst: &Instruction<'a>) -> bool {
        if self.next_code.0 <= inst.offset {
            let is_code = |next: &Instruction| {
                !matches!(next.op, spirv::Op::Line | spirv::Op::NoLine | spirv::Op::Nop | spirv::Op::Undef)
                    && self.nodes.section.set_of(next).is_none()
            };
            let next = reader.layout.binary.instructions_from(inst.offset).find(is_code);
            self.next_code = next.map_or((u32::MAX, false), |next| (next.offset, next.op == spirv::Op::Phi));
        }
        self.next_code.1
    }

    fn expression(&mut self, builder: &Builder, id: Id, with_fragment: bool) -> Made {
        *self.expressions.entry((id, with_fragment)).or_insert_with(|| {
            let Expression { body, fragment } = Expression::decode(&self.nodes.section, id).unwrap_or_default();
            let (is_known, mut words) = (body.is_some(), body.unwrap_or_default());
            let names_value = names_value(&words);
            if let Some(Fragment { offset, size }) = fragment.filter(|_| with_fragment) {
                words.extend([op::FRAGMENT, offset, size]);
            }
            let node = self.nodes.graph.add_expression(&words);
            self.copier.catch_up(builder, &self.nodes.graph);
            Made { node, fragment, is_known, names_value }
        })
    }
}

/// Gives the subprogram that a `DebugFunctionDefinition` names. The instruction stands in the function's first block.
fn defining_subprogram<'a>(nodes: &Nodes<'a>, layout: &Layout<'a>, span: &FunctionSpan<'a>) -> NodeId {
    for inst in layout.blocks[span.blocks.clone()].iter().take(1).flat_map(|&block| layout.instructions(block)) {
        if let Some(entry) = nodes.section.decode(&inst)
            && entry.op == Op::FunctionDefinition
            && entry[Field::Value] == span.header.id
        {
            return nodes.node(entry[Field::Target], |node| node.kind == Kind::Subprogram && node.is_definition());
        }
    }
    NodeId::NONE
}
