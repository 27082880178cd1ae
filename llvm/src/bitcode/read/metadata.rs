//! Blocks of metadata, of the module and of each function.

use rustc_hash::{FxHashMap, FxHashSet};

use super::super::codes::metadata as code;
use super::{Decoder, missing};
use crate::bitstream::{Block, Record};
use crate::ir::{Attachment, ConstantKind};
use crate::metadata::fields::{Class, LOCATION};
use crate::metadata::{Node, NodeId, record};
use crate::{Error, Result};

/// How the numbers of a function's metadata map to nodes. The module's come first, and each function's follow those.
#[derive(Clone, Copy, Default)]
pub struct Scope {
    of_module: u32,
    /// The function's first node, and one past its last.
    first: u32,
    end: u32,
}

impl Scope {
    /// The node may come later, or never.
    #[inline]
    fn forward(self, number: u64) -> NodeId {
        let index = if number < self.of_module.into() {
            number + 1
        } else {
            (number - u64::from(self.of_module)).saturating_add(self.first.into())
        };
        NodeId(index.try_into().unwrap_or(u32::MAX))
    }

    #[inline]
    pub fn node(self, number: u64) -> Result<NodeId> {
        Some(self.forward(number)).filter(|node| node.0 < self.end).ok_or_else(|| missing("metadata"))
    }

    /// Decodes a field that holds one more than a node's number, or 0 for no node.
    #[inline]
    pub fn optional(self, field: u64) -> Result<NodeId> {
        field.checked_sub(1).map_or(Ok(NodeId::NONE), |number| self.node(number))
    }
}

/// What an attachment of some kind becomes.
#[derive(Clone, Copy)]
pub enum Use {
    Debug,
    Dropped,
    Kept(u32),
}

#[derive(Default)]
pub struct Numbering {
    /// `None` while the module's own metadata is read.
    function: Option<Scope>,
    kinds: FxHashMap<u64, Use>,
    /// Maps each node that wraps a function's own value to the number of that value.
    pub values: FxHashMap<NodeId, u64>,
    /// The lists that are a `DIArgList`.
    pub argument_lists: FxHashSet<NodeId>,
}

/// What a block has left for its end, when all its nodes are there.
#[derive(Default)]
struct Waiting {
    name: Option<String>,
    named: Vec<(String, Vec<u64>)>,
    attachments: Vec<Vec<u64>>,
    /// Each type, and the constants that give its size and its offset.
    sizes: Vec<(NodeId, [NodeId; 2])>,
}

impl<'b> Decoder<'b> {
    pub(super) fn metadata_scope(&self) -> Scope {
        let end = self.module.metadata.bound() as u32;
        Scope { end, ..self.metadata.function.unwrap_or(Scope { of_module: u32::MAX - 1, first: 0, end }) }
    }

    /// From now on, new nodes belong to a new function.
    pub(super) fn open_function_metadata(&mut self) {
        let first = self.module.metadata.bound() as u32;
        let of_module = self.metadata.function.map_or(first - 1, |scope| scope.of_module);
        self.metadata.function = Some(Scope { of_module, first, end: first });
    }

    pub(super) fn metadata_block(&mut self, block: Block<'b>) -> Result<()> {
        self.settle_constants()?;
        let (first, mut waiting) = (self.module.metadata.bound(), Waiting::default());
        self.records(block, |this, record| this.metadata_record(record, &mut waiting))?;

        let (scope, graph) = (self.metadata_scope(), &mut self.module.metadata);
        let nodes = (first as u32..scope.end).map(NodeId);
        if nodes
            .flat_map(|node| graph.references(node))
            .chain(waiting.sizes.iter().flat_map(|row| row.1))
            .any(|next| next.0 >= scope.end)
        {
            return Err(missing("metadata"));
        }
        for (node, extent) in waiting.sizes {
            graph.settle_extent(node, extent);
        }
        for (name, numbers) in waiting.named {
            let nodes = numbers.iter().map(|&number| scope.node(number)).collect::<Result<_>>()?;
            self.module.named_metadata.push((name, nodes));
        }
        waiting.attachments.iter().try_for_each(|fields| self.attach_to_global(scope, fields))
    }

    fn metadata_record(&mut self, record: &Record, waiting: &mut Waiting) -> Result<()> {
        let (scope, graph) = (self.metadata_scope(), &mut self.module.metadata);
        let reference = |field: u64| field.checked_sub(1).map_or(NodeId::NONE, |number| scope.forward(number));
        let node = match record.code {
            code::STRINGS => return self.strings(record),
            code::STRING => graph.store_text(&record.bytes_from(0)),
            code::VALUE => self.wrapped_value(record.field(1)?),
            code::TUPLE | code::DISTINCT_TUPLE => {
                let items: Vec<_> = record.fields.iter().map(|&field| reference(field)).collect();
                Node { is_distinct: record.code == code::DISTINCT_TUPLE, ..graph.store_list(&items) }
            }
            code::ARGUMENT_LIST => {
                self.metadata.argument_lists.insert(NodeId(scope.end));
                graph.store_list(&record.fields.iter().map(|&number| scope.forward(number)).collect::<Vec<_>>())
            }
            code::EXPRESSION => graph.store_expression(record.fields.get(1..).unwrap_or_default()),
            code::NAME => {
                waiting.name = Some(record.string_from(0));
                return Ok(());
            }
            code::NAMED_NODE => {
                let name = waiting.name.take().ok_or_else(|| Error::malformed("named metadata has no name"))?;
                waiting.named.push((name, record.fields.to_vec()));
                return Ok(());
            }
            code::GLOBAL_ATTACHMENT => {
                waiting.attachments.push(record.fields.to_vec());
                return Ok(());
            }
            code::KIND => return self.metadata_kind(record),
            code::INDEX_OFFSET | code::INDEX => return Ok(()),
            _ => self.debug_node(record, waiting)?,
        };
        self.module.metadata.add(node);
        Ok(())
    }

    fn debug_node(&mut self, stated: &Record, waiting: &mut Waiting) -> Result<Node> {
        let scope = self.metadata_scope();
        let class = Class::with_code(stated.code).filter(|_| !stated.fields.is_empty());
        let record = class.map(|class| record::Record { class, words: stated.fields[..].into() });
        let Some(mut record) = record.filter(record::Record::is_readable) else {
            let reason = format!("a node has the code {} and an unknown form", stated.code);
            self.detail.omit(&format!("debug information in which {reason}"))?;
            self.unreadable_debug_info.get_or_insert(reason);
            return Ok(Node::default());
        };
        record.references_mut(|at, word| {
            // A location cannot be without a scope, so that field has the plain number.
            let number = if (stated.code, at) == (LOCATION, 3) { Some(*word) } else { word.checked_sub(1) };
            *word = number.map_or(0, |number| scope.forward(number).0.into());
        });
        if self.detail.is_everything() {
            record.unlisted_part().map_or(Ok(()), |part| self.detail.omit(&part))?;
            return Ok(self.module.metadata.store_record(record));
        }
        let (node, extent) = record.node();
        waiting.sizes.extend(extent.map(|extent| (NodeId(scope.end), extent)));
        Ok(node)
    }

    /// The blob holds the lengths in chunks of 6 bits, and from the offset on the characters.
    fn strings(&mut self, record: &Record) -> Result<()> {
        let malformed = || Error::malformed("a table of strings is cut short");
        let (lengths, mut characters) =
            record.blob.split_at_checked(record.field(1)? as usize).ok_or_else(malformed)?;
        let mut lengths = Block::outermost(lengths, 0);
        for _ in 0..record.field(0)? {
            let text = lengths.bare_number().and_then(|length| characters.split_off(..length as usize));
            let node = self.module.metadata.store_text(text.ok_or_else(malformed)?);
            self.module.metadata.add(node);
        }
        Ok(())
    }

    fn wrapped_value(&mut self, number: u64) -> Node {
        match self.values.constant(number) {
            Some(constant) => self.module.constant_node(constant),
            None => {
                self.metadata.values.insert(NodeId(self.module.metadata.bound() as u32), number);
                Node::default()
            }
        }
    }

    fn metadata_kind(&mut self, record: &Record) -> Result<()> {
        let (name, kinds) = (record.string_from(1), &mut self.module.metadata_kinds);
        let usage = match name.as_str() {
            "dbg" => Use::Debug,
            name if !self.detail.keeps_kind(name) => Use::Dropped,
            _ => Use::Kept(kinds.len() as u32),
        };
        if matches!(usage, Use::Kept(_)) {
            kinds.push(name);
        }
        self.metadata.kinds.insert(record.field(0)?, usage);
        Ok(())
    }

    /// Sorts pairs of a kind and a node into attachments and `!dbg` nodes.
    pub(super) fn attachments(
        &self,
        scope: Scope,
        pairs: &[u64],
        mut attach: impl FnMut(Attachment),
        mut attach_debug: impl FnMut(NodeId),
    ) -> Result<()> {
        for &[kind, number] in pairs.as_chunks().0 {
            match *self.metadata.kinds.get(&kind).ok_or_else(|| missing("a kind of metadata"))? {
                Use::Debug => attach_debug(scope.node(number)?),
                Use::Kept(kind) => attach(Attachment { kind, node: scope.node(number)? }),
                Use::Dropped => {}
            }
        }
        Ok(())
    }

    fn attach_to_global(&mut self, scope: Scope, fields: &[u64]) -> Result<()> {
        let (&global, pairs) = fields.split_first().ok_or_else(|| missing("a global"))?;
        let (mut attachments, mut debug) = (Vec::new(), Vec::new());
        self.attachments(scope, pairs, |it| attachments.push(it), |it| debug.push(it))?;
        match self.module.constants[self.constant(global)?].kind {
            ConstantKind::Variable(variable) => {
                let variable = &mut self.module.variables[variable];
                (variable.attachments, variable.debug) = (attachments, debug);
            }
            ConstantKind::Function(function) => {
                let function = &mut self.module.functions[function];
                (function.attachments, function.subprogram) = (attachments, debug.pop().unwrap_or_default());
            }
            _ => {}
        }
        Ok(())
    }
}
