//! Attributes, and metadata other than debug information.

use spivot_common::llvm::inspect::{AttributeList, AttributeRecord, MetadataKind};
use spivot_common::{Result, llvm};

use super::Lifter;
use crate::ir::{self, AttributeSet, AttributesId, Metadata, MetadataId};

impl<'c> Lifter<'_, 'c> {
    pub(super) fn attribute_list(&mut self, list: Option<AttributeList<'c>>) -> Result<AttributesId> {
        let Some(list) = list else { return Ok(AttributesId::NONE) };
        if let Some(&known) = self.attributes.get(&list) {
            return Ok(known);
        }
        let sets: Vec<_> = list.places().map(|records| self.attribute_set(&records)).collect::<Result<_>>()?;
        let mut sets = sets.into_iter();
        let (own, result) = (sets.next().unwrap_or_default(), sets.next().unwrap_or_default());
        let id = self.module.attributes.push(ir::Attributes { own, result, parameters: sets.collect() });
        self.attributes.insert(list, id);
        Ok(id)
    }

    fn attribute_set(&mut self, records: &[AttributeRecord<'c>]) -> Result<AttributeSet> {
        let lift = |record: &AttributeRecord<'c>| {
            Ok(ir::Attribute {
                name: ir::display(record.name.get()).into_owned(),
                text: record.text.get().into(),
                ty: record.ty.map(|ty| self.ty(ty)).transpose()?,
                number: record.number,
            })
        };
        records.iter().map(lift).collect::<Result<_>>().map(AttributeSet)
    }

    pub(super) fn attachments(&mut self, owner: llvm::Value<'c>) -> Vec<ir::Attachment> {
        let mut records = std::mem::take(&mut self.attachments);
        owner.list_attachments(&mut records);
        let lifted =
            records.iter().map(|one| ir::Attachment { kind: one.kind, node: self.metadata_node(Some(one.node)) });
        let lifted = lifted.collect();
        self.attachments = records;
        lifted
    }

    pub(super) fn named_metadata(&mut self) {
        for (name, nodes) in self.source.all_named_metadata() {
            let nodes = nodes.into_iter().map(|node| self.metadata_node(Some(node))).collect();
            self.module.named_metadata.push((ir::display(name).into_owned(), nodes));
        }
    }

    /// The node's content follows in `fill_metadata`, so that cycles and long chains need no recursion.
    pub(super) fn metadata_node(&mut self, node: Option<llvm::Metadata<'c>>) -> MetadataId {
        *self.metadata.entry(node).or_insert_with(|| {
            let id = self.module.metadata.push(Metadata::Other);
            self.unfilled_metadata.extend(node.map(|node| (node, id)));
            id
        })
    }

    pub(super) fn fill_metadata(&mut self) -> Result<()> {
        while let Some((node, id)) = self.unfilled_metadata.pop() {
            let record = node.describe_generic();
            self.module.metadata[id] = match (record.kind, record.constant) {
                (_, Some(constant)) => Metadata::Constant(self.constant(constant)?),
                (MetadataKind::String, _) => Metadata::String(record.text.get().into()),
                (MetadataKind::Tuple, _) => {
                    Metadata::Tuple(record.operands.get().iter().map(|&one| self.metadata_node(one)).collect())
                }
                _ => Metadata::Other,
            };
        }
        Ok(())
    }
}
