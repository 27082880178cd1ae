//! Joins what two threads have added to copies of one builder.

use super::Builder;
use crate::handle::Handle;
use crate::ir::{
    Attribute, AttributeSet, Attributes, AttributesId, Body, ConstantId, ConstantKind, Function, Instruction, Module,
    Opcode, TypeId, TypeKind, Value, Variable,
};
use crate::metadata::{Kind, Node, NodeId};

/// How long the tables of the module were when it was copied.
#[derive(Clone, Copy)]
pub struct ForkPoint {
    types: usize,
    constants: usize,
    attributes: usize,
    nodes: usize,
}

/// What the entries that a copy has added to a table are called in the original.
struct Added<H> {
    first: usize,
    handles: Vec<H>,
}

impl<H: Handle> Added<H> {
    fn after(first: usize) -> Self {
        Self { first, handles: Vec::new() }
    }

    #[inline]
    fn rename(&self, handle: &mut H) {
        if let Some(added) = handle.index().checked_sub(self.first) {
            *handle = self.handles[added];
        }
    }

    fn renamed(&self, mut handle: H) -> H {
        self.rename(&mut handle);
        handle
    }
}

struct Renaming {
    types: Added<TypeId>,
    attributes: Added<AttributesId>,
    constants: Added<ConstantId>,
    nodes: Added<NodeId>,
    kinds: Vec<u32>,
}

impl Builder {
    pub fn fork_point(&self) -> ForkPoint {
        let module = self.module();
        ForkPoint {
            types: module.types.all().len(),
            constants: module.constants.len(),
            attributes: module.attributes.len(),
            nodes: module.metadata.bound(),
        }
    }

    /// Takes the bodies that a copy has made since it was a copy, with all that they need.
    ///
    /// The copy may have added declarations and variables, but no named struct, and must have changed no other global.
    /// What both have added under one name, with the same type and content, stays one.
    pub fn absorb(&self, copy: Self, at: ForkPoint) {
        let copy = copy.0.into_inner();
        let (mut module, wanted_names) = (copy.module, copy.wanted_names);
        let mut renaming = Renaming {
            types: Added::after(at.types),
            attributes: Added::after(at.attributes),
            constants: Added::after(at.constants),
            nodes: Added::after(at.nodes),
            kinds: module.metadata_kinds.iter().map(|kind| self.state().metadata_kind(kind)).collect(),
        };
        for ty in &module.types.all().items()[at.types..] {
            let kind = renaming.type_kind(ty.kind.clone());
            renaming.types.handles.push(self.state().module.types.intern(kind));
        }
        for list in &module.attributes.items()[at.attributes..] {
            let list = renaming.attribute_list(list);
            renaming.attributes.handles.push(self.state().intern_attributes(list));
        }
        for id in (at.constants..module.constants.len()).map(ConstantId::from_index) {
            let name = wanted_names.get(&id).map_or(&[][..], |name| name);
            let new = self.absorb_constant(&module, id, name, &renaming);
            renaming.constants.handles.push(new);
        }
        for id in (at.nodes..module.metadata.bound()).map(NodeId::from_index) {
            let new = self.absorb_node(&module, id, &renaming);
            renaming.nodes.handles.push(new);
        }
        let functions = &mut self.state().module.functions;
        for (ours, theirs) in functions.items_mut().iter_mut().zip(module.functions.items_mut()) {
            if theirs.is_defined && !ours.is_defined {
                renaming.body(&mut theirs.body);
                (ours.body, ours.is_defined) = (std::mem::take(&mut theirs.body), true);
                ours.subprogram = renaming.nodes.renamed(theirs.subprogram);
            }
        }
    }

    fn absorb_constant(&self, from: &Module, id: ConstantId, name: &[u8], renaming: &Renaming) -> ConstantId {
        let state = &mut *self.state();
        let is_added = |known: &ConstantId| known.index() >= renaming.constants.first;
        let mut kind = from.constants[id].kind.clone();
        match &mut kind {
            &mut ConstantKind::Function(function) => {
                let function = &from.functions[function];
                let signature = renaming.types.renamed(function.signature);
                let new = Function::new(&state.module.types, b"", signature).expect("it is a function's type");
                let (parameters, result) = (new.parameters, new.result);
                let attributes = renaming.attributes.renamed(function.attributes);
                let known = state.requested.get(&(name.into(), Some(signature), None)).copied().filter(is_added);
                return known.unwrap_or_else(|| {
                    state.add_function(Function { signature, result, parameters, attributes, ..function.clone() }, name)
                });
            }
            &mut ConstantKind::Variable(variable) => {
                let variable = &from.variables[variable];
                let initializer = variable.initializer.map(|constant| renaming.constants.renamed(constant));
                let ty = renaming.types.renamed(variable.ty);
                let known = state.requested.get(&(name.into(), None, initializer)).copied().filter(is_added);
                return known.unwrap_or_else(|| {
                    state.add_variable(Variable { name: name.into(), ty, initializer, ..variable.clone() })
                });
            }
            ConstantKind::Aggregate(members) => members.iter_mut().for_each(|member| renaming.constants.rename(member)),
            ConstantKind::Expression(expression) => renaming.instruction(expression),
            ConstantKind::Asm(assembly) => renaming.types.rename(&mut assembly.signature),
            _ => {}
        }
        state.module.constants.intern(renaming.types.renamed(from.constants[id].ty), kind)
    }

    fn absorb_node(&self, from: &Module, id: NodeId, renaming: &Renaming) -> NodeId {
        let (graph, node) = (&from.metadata, &from.metadata[id]);
        let renamed = |items: &[NodeId]| items.iter().map(|&item| renaming.nodes.renamed(item)).collect::<Vec<_>>();
        match node.kind {
            Kind::Text => self.md_string(graph.text(id)),
            Kind::List if node.is_distinct => self.md_self_node(&renamed(&graph.list(id)[1..])),
            Kind::List => self.md_node(&renamed(graph.list(id))),
            Kind::Expression => self.state().intern_expression(graph.expression(id)),
            Kind::Constant => {
                let constant = renaming.constants.renamed(ConstantId(node.number));
                self.md_constant(Value::Constant(constant)).unwrap_or_default()
            }
            _ => self.state().intern_node(Node { links: node.links.map(|link| renaming.nodes.renamed(link)), ..*node }),
        }
    }
}

impl Renaming {
    fn type_kind(&self, mut kind: TypeKind) -> TypeKind {
        for part in kind.parts_mut() {
            self.types.rename(part);
        }
        kind
    }

    fn attribute_list(&self, list: &Attributes) -> Attributes {
        let attribute = |attribute: &Attribute| match *attribute {
            Attribute::Type(kind, ty) => Attribute::Type(kind, self.types.renamed(ty)),
            ref other => other.clone(),
        };
        let set = |set: &AttributeSet| set.all().iter().map(attribute).collect();
        Attributes {
            own: set(&list.own),
            result: set(&list.result),
            parameters: list.parameters.iter().map(set).collect(),
        }
    }

    #[inline]
    fn instruction(&self, instruction: &mut Instruction) {
        self.types.rename(&mut instruction.ty);
        match &mut instruction.opcode {
            Opcode::Call { signature, attributes, .. } => {
                self.types.rename(signature);
                self.attributes.rename(attributes);
            }
            Opcode::Alloca { content: ty, .. } | Opcode::ElementPointer { source: ty } => self.types.rename(ty),
            Opcode::DebugRecord { variable, expression } => {
                self.nodes.rename(variable);
                self.nodes.rename(expression);
            }
            _ => {}
        }
        for operand in &mut instruction.operands {
            match operand {
                Value::Constant(constant) => self.constants.rename(constant),
                Value::Metadata(node) => self.nodes.rename(node),
                _ => {}
            }
        }
    }

    fn body(&self, body: &mut Body) {
        for instruction in body.all_mut().iter_mut() {
            self.instruction(instruction);
        }
        for (_, attachment) in &mut body.attachments {
            attachment.kind = self.kinds[attachment.kind as usize];
            self.nodes.rename(&mut attachment.node);
        }
        body.attachments.sort_by_key(|&(position, attachment)| (position, attachment.kind));
        for location in &mut body.locations {
            self.nodes.rename(&mut location.scope);
            self.nodes.rename(&mut location.inlined_at);
        }
    }
}
