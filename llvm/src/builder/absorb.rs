//! Joins what two threads have added to copies of one builder.

use super::Builder;
use crate::handle::{Handle, Table};
use crate::ir::{Body, ConstantId, ConstantKind, Function, FunctionId, Module, Value, Variable};
use crate::metadata::{Kind, Node, NodeId};
use crate::parallel;
use crate::renaming::{Added, Renaming};

/// How long the tables of the module were when it was copied.
#[derive(Clone, Copy)]
pub struct ForkPoint {
    types: usize,
    constants: usize,
    attributes: usize,
    nodes: usize,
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

    /// Takes the bodies that copies have made since they were copies, with all that they need.
    ///
    /// A copy may have added declarations and variables, but no named struct, and must have changed no other global.
    /// What several have added under one name, with the same type and content, stays one.
    pub fn absorb(&self, copies: Vec<Self>, at: ForkPoint, most_threads: usize) {
        let (mut renamings, mut origins) = (Vec::new(), Table::default());
        for copy in copies {
            let (renaming, defined) = self.absorb_one(copy, at);
            for function in defined {
                *origins.grown(function) = Some(renamings.len());
            }
            renamings.push(renaming);
        }
        let threads = parallel::threads_for_a_glance(self.module().instruction_count(), most_threads);
        let functions = &mut self.state().module.functions;
        let taken = functions.items_mut().iter_mut().zip(origins.items());
        let bodies = taken.filter_map(|(function, &origin)| Some((&mut function.body, &renamings[origin?])));
        parallel::map(bodies, threads, |(body, renaming): (&mut Body, &Renaming)| {
            renaming.body(body);
            body.attachments.sort_by_key(|&(position, attachment)| (position, attachment.kind));
        });
    }

    /// Gives the functions that the copy has defined, whose bodies are yet to be renamed.
    fn absorb_one(&self, copy: Self, at: ForkPoint) -> (Renaming, Vec<FunctionId>) {
        let copy = copy.0.into_inner();
        let (mut module, wanted_names) = (copy.module, copy.wanted_names);
        let mut renaming = Renaming {
            types: Added::after(at.types),
            attributes: Added::after(at.attributes),
            constants: Added::after(at.constants),
            nodes: Added::after(at.nodes),
            kinds: module.metadata_kinds.iter().map(|kind| self.state().metadata_kind(kind)).collect(),
            scopes: Vec::new(),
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
        let (functions, mut defined) = (&mut self.state().module.functions, Vec::new());
        for ((id, ours), theirs) in functions.iter_mut().zip(module.functions.items_mut()) {
            if theirs.is_defined && !ours.is_defined {
                (ours.body, ours.is_defined) = (std::mem::take(&mut theirs.body), true);
                ours.subprogram = renaming.nodes.renamed(theirs.subprogram);
                defined.push(id);
            }
        }
        (renaming, defined)
    }

    fn absorb_constant(&self, from: &Module, id: ConstantId, name: &[u8], renaming: &Renaming) -> ConstantId {
        let state = &mut *self.state();
        let is_added = |known: &ConstantId| known.index() >= renaming.constants.first;
        let kind = renaming.constant_kind(from.constants[id].kind.clone());
        match kind {
            ConstantKind::Function(function) => {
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
            ConstantKind::Variable(variable) => {
                let variable = &from.variables[variable];
                let initializer = variable.initializer.map(|constant| renaming.constants.renamed(constant));
                let ty = renaming.types.renamed(variable.ty);
                let known = state.requested.get(&(name.into(), None, initializer)).copied().filter(is_added);
                return known.unwrap_or_else(|| {
                    state.add_variable(Variable { name: name.into(), ty, initializer, ..variable.clone() })
                });
            }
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
