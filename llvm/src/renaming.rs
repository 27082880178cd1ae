//! Moves what a thread has made in tables of its own into the tables of the module.

use crate::handle::Handle;
use crate::ir::{
    Attribute, AttributeSet, Attributes, AttributesId, Body, ConstantId, ConstantKind, Instruction, Opcode, TypeId,
    TypeKind, Value,
};
use crate::metadata::NodeId;

/// What the entries that a copy has added to a table are called in the original.
pub struct Added<H> {
    pub first: usize,
    pub handles: Vec<H>,
}

impl<H: Handle> Added<H> {
    pub fn after(first: usize) -> Self {
        Self { first, handles: Vec::new() }
    }

    #[inline]
    pub fn rename(&self, handle: &mut H) {
        if let Some(added) = handle.index().checked_sub(self.first) {
            *handle = self.handles[added];
        }
    }

    pub fn renamed(&self, mut handle: H) -> H {
        self.rename(&mut handle);
        handle
    }
}

pub struct Renaming {
    pub types: Added<TypeId>,
    pub attributes: Added<AttributesId>,
    pub constants: Added<ConstantId>,
    pub nodes: Added<NodeId>,
    pub kinds: Vec<u32>,
    /// A scope beyond these keeps its number.
    pub scopes: Vec<u8>,
}

impl Renaming {
    pub fn type_kind(&self, mut kind: TypeKind) -> TypeKind {
        for part in kind.parts_mut() {
            self.types.rename(part);
        }
        kind
    }

    pub fn constant_kind(&self, mut kind: ConstantKind) -> ConstantKind {
        match &mut kind {
            ConstantKind::Aggregate(members) => members.iter_mut().for_each(|member| self.constants.rename(member)),
            ConstantKind::Expression(expression) => self.instruction(expression),
            ConstantKind::Asm(assembly) => self.types.rename(&mut assembly.signature),
            _ => {}
        }
        kind
    }

    pub fn attribute_list(&self, list: &Attributes) -> Attributes {
        let attribute = |attribute: &Attribute| match *attribute {
            Attribute::Type(kind, ty) => Attribute::Type(kind, self.types.renamed(ty)),
            ref other => other.clone(),
        };
        let has_type = |set: &AttributeSet| set.all().iter().any(|it| matches!(it, Attribute::Type(..)));
        let set =
            |set: &AttributeSet| if has_type(set) { set.all().iter().map(attribute).collect() } else { set.clone() };
        Attributes {
            own: set(&list.own),
            result: set(&list.result),
            parameters: list.parameters.iter().map(set).collect(),
        }
    }

    #[inline(always)]
    pub fn instruction(&self, instruction: &mut Instruction) {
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
            _ if self.scopes.is_empty() => {}
            opcode => {
                if let Some(access) = opcode.access_mut() {
                    access.scope = self.scopes.get(usize::from(access.scope)).copied().unwrap_or(access.scope);
                }
            }
        }
        for operand in &mut instruction.operands {
            self.value(operand);
        }
    }

    #[inline(always)]
    fn value(&self, value: &mut Value) {
        match value {
            Value::Constant(constant) => self.constants.rename(constant),
            Value::Metadata(node) => self.nodes.rename(node),
            _ => {}
        }
    }

    pub fn body(&self, body: &mut Body) {
        for instruction in body.all_mut().iter_mut() {
            self.instruction(instruction);
        }
        for (_, attachment) in &mut body.attachments {
            attachment.kind = self.kinds[attachment.kind as usize];
            self.nodes.rename(&mut attachment.node);
        }
        for value in body.extras.iter_mut().flat_map(|extra| &mut extra.values) {
            self.value(value);
        }
        for location in &mut body.locations {
            self.nodes.rename(&mut location.scope);
            self.nodes.rename(&mut location.inlined_at);
        }
    }
}
