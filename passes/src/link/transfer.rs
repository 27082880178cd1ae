//! Copies types, constants, attributes, metadata and bodies from one module into the merged one, each when first asked.

use spivot_common::{Error, Result};
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{
    Attachment, Attribute, AttributesId, Body, ConstantId, ConstantKind, FunctionId, Global, Instruction, Module,
    Opcode, TypeId, Value, VariableId,
};
use spivot_llvm::metadata::{Kind, Node, NodeId};

use super::types::{Structs, TypeMap};

/// The module that is being made.
#[derive(Default)]
pub struct Destination {
    pub module: Module,
    structs: Structs,
}

pub struct Transfer {
    pub from: Module,
    pub types: TypeMap,
    /// The address that stands for each global. One that has none goes, and so does metadata that names it.
    pub functions: Table<FunctionId, Option<ConstantId>>,
    pub variables: Table<VariableId, Option<ConstantId>>,
    constants: Table<ConstantId, Option<ConstantId>>,
    attributes: Table<AttributesId, Option<AttributesId>>,
    nodes: Table<NodeId, NodeId>,
    /// The nodes that have a counterpart whose links are not filled in yet.
    unfinished: Vec<NodeId>,
    kinds: Vec<u32>,
    scopes: Vec<u8>,
}

/// Gives the position in `all` of each name, and adds those that it lacks.
fn positions(all: &mut Vec<String>, names: &[String]) -> Vec<u32> {
    let mut set: indexmap::IndexSet<String> = std::mem::take(all).into_iter().collect();
    let found = names.iter().map(|name| set.insert_full(name.clone()).0 as u32).collect();
    *all = set.into_iter().collect();
    found
}

impl Transfer {
    pub fn new(from: Module, part: usize, to: &mut Destination) -> Result<Self> {
        let scopes = positions(&mut to.module.sync_scopes, &from.sync_scopes).into_iter().take(256).map(u8::try_from);
        let scopes = scopes
            .collect::<Result<_, _>>()
            .map_err(|_| Error::limit("the modules name over 256 scopes of atomics"))?;
        Ok(Self {
            types: TypeMap::new(&from.types, part),
            functions: Table::filled(None, from.functions.len()),
            variables: Table::filled(None, from.variables.len()),
            constants: Table::filled(None, from.constants.len()),
            attributes: Table::filled(None, from.attributes.len()),
            nodes: Table::filled(NodeId::NONE, from.metadata.bound()),
            unfinished: Vec::new(),
            kinds: positions(&mut to.module.metadata_kinds, &from.metadata_kinds),
            scopes,
            from,
        })
    }

    pub fn global(&mut self, global: Global) -> &mut Option<ConstantId> {
        match global {
            Global::Function(id) => &mut self.functions[id],
            Global::Variable(id) => &mut self.variables[id],
        }
    }

    /// Tells whether a node is a constant that points into a global which goes.
    pub fn is_gone(&self, node: NodeId) -> bool {
        match self.from.metadata_constant(node).and_then(|constant| self.from.global_of(constant.into())) {
            Some(Global::Function(id)) => self.functions[id].is_none(),
            Some(Global::Variable(id)) => self.variables[id].is_none(),
            None => false,
        }
    }

    #[inline]
    pub fn ty(&mut self, to: &mut Destination, ty: TypeId) -> TypeId {
        self.types.get(&self.from.types, &mut to.module.types, &mut to.structs, ty)
    }

    #[inline]
    pub fn constant(&mut self, to: &mut Destination, constant: ConstantId) -> ConstantId {
        self.constants[constant].unwrap_or_else(|| self.add_constant(to, constant))
    }

    fn add_constant(&mut self, to: &mut Destination, root: ConstantId) -> ConstantId {
        let mut pending = vec![(root, false)];
        while let Some((id, has_parts)) = pending.pop() {
            if self.constants[id].is_some() {
                continue;
            }
            if !has_parts {
                pending.push((id, true));
                pending.extend(self.from.constants[id].kind.parts().map(|part| (part, false)));
                continue;
            }
            let (mut kind, ty) = (self.from.constants[id].kind.clone(), self.ty(to, self.from.constants[id].ty));
            let address = match &mut kind {
                &mut ConstantKind::Function(function) => Some(self.functions[function]),
                &mut ConstantKind::Variable(variable) => Some(self.variables[variable]),
                ConstantKind::Aggregate(members) => {
                    for member in members {
                        *member = self.constant(to, *member);
                    }
                    None
                }
                ConstantKind::Expression(expression) => {
                    self.instruction(to, expression);
                    None
                }
                ConstantKind::Asm(assembly) => {
                    assembly.signature = self.ty(to, assembly.signature);
                    None
                }
                _ => None,
            };
            self.constants[id] = Some(match address {
                Some(address) => address.unwrap_or_else(|| to.module.constants.poison(ty)),
                None => to.module.constants.intern(ty, kind),
            });
        }
        self.constants[root].expect("the root comes last")
    }

    pub fn attributes(&mut self, to: &mut Destination, id: AttributesId) -> AttributesId {
        if id == AttributesId::NONE {
            return id;
        }
        if let Some(known) = self.attributes[id] {
            return known;
        }
        let mut list = self.from.attributes[id].clone();
        for set in [&mut list.own, &mut list.result].into_iter().chain(&mut list.parameters) {
            if set.all().iter().any(|attribute| matches!(attribute, Attribute::Type(..))) {
                let counterpart = |attribute: &Attribute| match *attribute {
                    Attribute::Type(kind, ty) => Attribute::Type(kind, self.ty(to, ty)),
                    ref other => other.clone(),
                };
                *set = set.all().iter().map(counterpart).collect();
            }
        }
        *self.attributes[id].insert(to.module.attributes.push(list))
    }

    /// The counterpart is empty until [`Self::finish_nodes`] has run.
    pub fn node(&mut self, to: &mut Destination, id: NodeId) -> NodeId {
        if !id.is_none() && self.nodes[id].is_none() && !self.is_gone(id) {
            self.nodes[id] = to.module.metadata.add(Node::default());
            self.unfinished.push(id);
        }
        self.nodes[id]
    }

    pub fn finish_nodes(&mut self, to: &mut Destination) {
        while let Some(id) = self.unfinished.pop() {
            let old = self.from.metadata[id];
            let new = match old.kind {
                Kind::Text => to.module.metadata.store_text(self.from.metadata.text(id)),
                Kind::Expression => to.module.metadata.store_expression(self.from.metadata.expression(id)),
                Kind::Constant => Node { number: self.constant(to, ConstantId(old.number)).0, ..old },
                Kind::List => {
                    let items = self.from.metadata.list(id).to_vec();
                    let items: Vec<_> = items.into_iter().map(|item| self.node(to, item)).collect();
                    Node { is_distinct: old.is_distinct, ..to.module.metadata.store_list(&items) }
                }
                _ => Node { links: old.links.map(|link| self.node(to, link)), ..old },
            };
            to.module.metadata[self.nodes[id]] = new;
        }
    }

    pub fn attachments<'a>(&mut self, to: &mut Destination, attachments: impl IntoIterator<Item = &'a mut Attachment>) {
        for attachment in attachments {
            *attachment =
                Attachment { kind: self.kinds[attachment.kind as usize], node: self.node(to, attachment.node) };
        }
    }

    #[inline]
    fn instruction(&mut self, to: &mut Destination, instruction: &mut Instruction) {
        instruction.ty = self.ty(to, instruction.ty);
        match &mut instruction.opcode {
            Opcode::Call { signature, attributes, .. } => {
                (*signature, *attributes) = (self.ty(to, *signature), self.attributes(to, *attributes));
            }
            Opcode::Alloca { content: ty, .. } | Opcode::ElementPointer { source: ty } => *ty = self.ty(to, *ty),
            Opcode::DebugRecord { variable, expression } => {
                (*variable, *expression) = (self.node(to, *variable), self.node(to, *expression));
            }
            opcode => {
                if let Some(access) = opcode.access_mut() {
                    access.scope = self.scopes.get(usize::from(access.scope)).copied().unwrap_or(access.scope);
                }
            }
        }
        for operand in &mut instruction.operands {
            match operand {
                Value::Constant(constant) => *constant = self.constant(to, *constant),
                Value::Metadata(node) => *node = self.node(to, *node),
                _ => {}
            }
        }
    }

    pub fn body(&mut self, to: &mut Destination, body: &mut Body) {
        for instruction in body.all_mut() {
            self.instruction(to, instruction);
        }
        self.attachments(to, body.attachments.iter_mut().map(|(_, attachment)| attachment));
        for location in &mut body.locations {
            (location.scope, location.inlined_at) = (self.node(to, location.scope), self.node(to, location.inlined_at));
        }
    }
}
