//! The module's metadata.

use super::super::codes::{block, metadata as code};
use super::{Encoder, WIDTH};
use crate::bitstream::{Encoding, FIRST_ABBREVIATION, Writer};
use crate::ir::{Attachment, ConstantId};
use crate::metadata::fields::LOCATION;
use crate::metadata::record::Record;
use crate::metadata::{Kind, NodeId};

/// The number of `!dbg` among the kinds. The module's own follow it.
const DEBUG_KIND: u64 = 0;
const EXPRESSION_VERSION: u64 = 3 << 1;

impl Encoder<'_> {
    pub(super) fn metadata_blocks(&mut self, out: &mut Writer) {
        let (module, graph) = (self.module, &self.module.metadata);
        let mut kinds = Writer::new(WIDTH);
        for (number, name) in
            (DEBUG_KIND..).zip(["dbg"].into_iter().chain(module.metadata_kinds.iter().map(String::as_str)))
        {
            kinds.text_record(code::KIND, &[number], name.as_bytes());
        }
        out.block(block::METADATA_KINDS, kinds);

        let used = graph.ids().filter(|&id| self.usage.nodes[id.index()]);
        let (strings, others): (Vec<_>, Vec<_>) = used.partition(|&id| graph[id].kind == Kind::Text);
        for &id in strings.iter().chain(&others) {
            self.node_count += 1;
            self.nodes[id.index()] = self.node_count;
        }
        let mut content = Writer::new(WIDTH);
        self.strings(&mut content, &strings);
        for id in others {
            self.node(&mut content, id);
        }
        for (name, nodes) in &module.named_metadata {
            content.text_record(code::NAME, &[], name.as_bytes());
            content.record(code::NAMED_NODE, &nodes.iter().map(|&node| self.node_number(node)).collect::<Vec<_>>());
        }

        let variables =
            module.variables.iter().map(|(id, it)| (id.0, self.attachment_fields(&it.attachments, &it.debug)));
        let declarations = self.used_functions().filter(|(_, function)| function.is_declaration());
        let declarations = declarations
            .map(|(id, it)| (self.functions[id], self.attachment_fields(&it.attachments, &[it.subprogram])));
        for (value, fields) in variables.chain(declarations).filter(|(_, fields)| !fields.is_empty()) {
            content.record(code::GLOBAL_ATTACHMENT, &[&[value.into()], &fields[..]].concat());
        }
        out.block(block::METADATA, content);
    }

    /// The node must not be null.
    pub(super) fn node_number(&self, node: NodeId) -> u64 {
        self.reference(node).saturating_sub(1)
    }

    /// One more than the node's number, or 0 for null.
    #[inline]
    pub(super) fn reference(&self, node: NodeId) -> u64 {
        self.nodes[node.index()].into()
    }

    /// Each kind and its node.
    pub(super) fn attachment_fields(&self, attachments: &[Attachment], debug: &[NodeId]) -> Vec<u64> {
        let debug = debug.iter().filter(|node| !node.is_none()).map(|&node| (DEBUG_KIND, node));
        let others = attachments.iter().map(|it| (DEBUG_KIND + 1 + u64::from(it.kind), it.node));
        debug.chain(others).flat_map(|(kind, node)| [kind, self.node_number(node)]).collect()
    }

    fn strings(&self, out: &mut Writer, strings: &[NodeId]) {
        if strings.is_empty() {
            return;
        }
        let (texts, mut lengths) = (strings.iter().map(|&id| self.module.metadata.text(id)), Writer::new(WIDTH));
        for text in texts.clone() {
            lengths.variable(text.len() as u64, 6);
        }
        let mut blob = lengths.into_bytes();
        let number = Encoding::Variable(6);
        out.define_abbreviation(&[Encoding::Literal(code::STRINGS.into()), number, number, Encoding::Blob]);
        out.abbreviated(FIRST_ABBREVIATION, &[strings.len() as u64, blob.len() as u64]);
        for text in texts {
            blob.extend_from_slice(text);
        }
        out.blob(&blob);
    }

    fn node(&self, out: &mut Writer, id: NodeId) {
        let (graph, node) = (&self.module.metadata, &self.module.metadata[id]);
        match (node.kind, graph.record(id)) {
            (_, Some(record)) => self.debug_node(out, record),
            (Kind::Constant, _) => {
                let constant = ConstantId(node.number);
                out.record(
                    code::VALUE,
                    &[self.ty(self.module.constants[constant].ty), self.constants[constant].into()],
                );
            }
            (Kind::Expression, _) => {
                out.record(code::EXPRESSION, &[&[EXPRESSION_VERSION], graph.expression(id)].concat())
            }
            _ => {
                let items: Vec<_> = graph.list(id).iter().map(|&item| self.reference(item)).collect();
                out.record(if node.is_distinct { code::DISTINCT_TUPLE } else { code::TUPLE }, &items);
            }
        }
    }

    pub(super) fn debug_node(&self, out: &mut Writer, mut record: Record) {
        let code = record.class.code;
        record.references_mut(|at, word| {
            // A location cannot be without a scope, so that field has the plain number.
            let node = NodeId(*word as u32);
            *word = if (code, at) == (LOCATION, 3) { self.node_number(node) } else { self.reference(node) };
        });
        out.record(code, &record.words);
    }
}
