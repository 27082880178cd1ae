//! Attributes, and metadata other than debug information.

use super::{ConstantId, Module, Name, TypeId, Value};
use crate::handle::handle;

handle!(AttributesId);
handle!(MetadataId);

impl AttributesId {
    pub const NONE: Self = Self(0);
}

/// Of a function, a call or a variable.
#[derive(Debug, Default)]
pub struct Attributes {
    pub own: AttributeSet,
    pub result: AttributeSet,
    pub parameters: Vec<AttributeSet>,
}

#[derive(Debug, Default)]
pub struct AttributeSet(pub Vec<Attribute>);

/// An attribute has at most one of the three kinds of value.
#[derive(Debug)]
pub struct Attribute {
    pub name: String,
    pub text: Name,
    pub ty: Option<TypeId>,
    pub number: u64,
}

#[derive(Debug)]
pub enum Metadata {
    String(Name),
    Constant(ConstantId),
    /// It may hold itself.
    Tuple(Box<[MetadataId]>),
    /// `null`, debug information or a function's own value.
    Other,
}

#[derive(Clone, Copy, Debug)]
pub struct Attachment {
    /// A position in `Module::metadata_kinds`.
    pub kind: u32,
    pub node: MetadataId,
}

impl Attributes {
    pub fn parameter(&self, index: usize) -> &AttributeSet {
        static NONE: AttributeSet = AttributeSet(Vec::new());
        self.parameters.get(index).unwrap_or(&NONE)
    }
}

impl AttributeSet {
    pub fn get(&self, name: &str) -> Option<&Attribute> {
        self.0.iter().find(|attribute| attribute.name == name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }
}

impl Module {
    pub fn kind_name(&self, attachment: Attachment) -> &str {
        &self.metadata_kinds[attachment.kind as usize]
    }

    pub fn attached(&self, attachments: impl IntoIterator<Item = Attachment>, kind: &str) -> Option<MetadataId> {
        attachments.into_iter().find(|&attachment| self.kind_name(attachment) == kind).map(|found| found.node)
    }

    pub fn named(&self, name: &str) -> Option<&[MetadataId]> {
        self.named_metadata.iter().find(|(known, _)| known == name).map(|(_, nodes)| nodes.as_slice())
    }

    /// Empty for what is no tuple.
    pub fn tuple(&self, node: MetadataId) -> &[MetadataId] {
        match &self.metadata[node] {
            Metadata::Tuple(operands) => operands,
            _ => &[],
        }
    }

    pub fn metadata_string(&self, node: MetadataId) -> Option<&[u8]> {
        match &self.metadata[node] {
            Metadata::String(text) => Some(text),
            _ => None,
        }
    }

    pub fn metadata_constant(&self, node: MetadataId) -> Option<ConstantId> {
        match self.metadata[node] {
            Metadata::Constant(constant) => Some(constant),
            _ => None,
        }
    }

    pub fn metadata_integer(&self, node: MetadataId) -> Option<u64> {
        self.integer(Value::Constant(self.metadata_constant(node)?))
    }
}
