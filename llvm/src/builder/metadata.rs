//! Plain metadata: strings, constants and tuples.

use rustc_hash::FxHashMap;

use super::{Builder, Built, IllTyped, State};
use crate::ir::{Attachment, ConstantKind, Flags, Value};
use crate::metadata::{Kind, Node, NodeId};

/// The nodes that are not distinct, by their content.
#[derive(Clone, Default)]
pub struct Known {
    texts: FxHashMap<Box<[u8]>, NodeId>,
    lists: FxHashMap<Box<[NodeId]>, NodeId>,
    expressions: FxHashMap<Box<[u64]>, NodeId>,
    others: FxHashMap<Node, NodeId>,
    kinds: FxHashMap<String, u32>,
}

impl State {
    /// Interns a node that is no text, list or expression.
    pub(super) fn intern_node(&mut self, node: Node) -> NodeId {
        let graph = &mut self.module.metadata;
        if node.is_distinct {
            graph.add(node)
        } else {
            *self.metadata.others.entry(node).or_insert_with(|| graph.add(node))
        }
    }

    pub(super) fn intern_expression(&mut self, words: &[u64]) -> NodeId {
        *self.metadata.expressions.entry(words.into()).or_insert_with(|| self.module.metadata.add_expression(words))
    }

    pub(super) fn metadata_kind(&mut self, name: &str) -> u32 {
        let kinds = &mut self.module.metadata_kinds;
        if self.metadata.kinds.is_empty() {
            self.metadata.kinds.extend(kinds.iter().cloned().zip(0..));
        }
        self.metadata.kinds.get(name).copied().unwrap_or_else(|| {
            self.metadata.kinds.insert(name.to_owned(), kinds.len() as u32);
            kinds.push(name.to_owned());
            kinds.len() as u32 - 1
        })
    }
}

impl Builder {
    pub fn md_string(&self, text: &[u8]) -> NodeId {
        let State { module, metadata, .. } = &mut *self.state();
        metadata.texts.get(text).copied().unwrap_or_else(|| {
            let node = module.metadata.store_text(text);
            *metadata.texts.entry(text.into()).or_insert(module.metadata.add(node))
        })
    }

    /// A constant, function or global variable as an operand of a node.
    pub fn md_constant(&self, value: Value) -> Built<NodeId> {
        let mut state = self.state();
        let node = state.module.constant_node(value.constant().ok_or(IllTyped("the operand must be a constant"))?);
        Ok(state.intern_node(node))
    }

    pub fn md_i32(&self, value: u32) -> NodeId {
        self.md_constant(self.const_i32(value)).unwrap_or_default()
    }

    pub fn md_node(&self, operands: &[NodeId]) -> NodeId {
        let State { module, metadata, .. } = &mut *self.state();
        *metadata.lists.entry(operands.into()).or_insert_with(|| module.metadata.add_list(operands))
    }

    /// A node of `i32` constants.
    pub fn md_numbers(&self, numbers: &[u32]) -> NodeId {
        self.md_node(&numbers.iter().map(|&number| self.md_i32(number)).collect::<Vec<_>>())
    }

    /// A distinct node whose first operand is itself, as loops and alias scopes have.
    pub fn md_self_node(&self, rest: &[NodeId]) -> NodeId {
        let graph = &mut self.state().module.metadata;
        let node = graph.add_list(&[&[NodeId::NONE], rest].concat());
        (graph[node].is_distinct, graph.list_mut(node)[0]) = (true, node);
        node
    }

    /// Sets `!kind` on an instruction, function or global variable. Any other holder is passed over.
    ///
    /// The node is not checked against what LLVM expects of that kind.
    pub fn attach(&self, holder: Value, kind: impl AsRef<str>, node: NodeId) {
        let state = &mut *self.state();
        let attachment = Attachment { kind: state.metadata_kind(kind.as_ref()), node };
        let list = match (holder, state.module.constant(holder)) {
            (Value::Instruction(position), _) => {
                let body = &mut state.draft.body;
                body[position].flags |= Flags::HAS_METADATA;
                return body.attachments.push((position, attachment));
            }
            (_, Some(&ConstantKind::Function(function))) => &mut state.module.functions[function].attachments,
            (_, Some(&ConstantKind::Variable(variable))) => &mut state.module.variables[variable].attachments,
            _ => return,
        };
        match list.iter_mut().find(|earlier| earlier.kind == attachment.kind) {
            Some(earlier) => *earlier = attachment,
            None => list.push(attachment),
        }
    }

    /// Appends to the module's `!name`, which is created even for no nodes.
    pub fn add_named_metadata(&self, name: impl AsRef<str>, nodes: &[NodeId]) {
        let name = name.as_ref();
        let is_bare = |node: NodeId| matches!(self.module().metadata[node].kind, Kind::Text | Kind::Constant);
        let nodes: Vec<_> =
            nodes.iter().map(|&node| if is_bare(node) { self.md_node(&[node]) } else { node }).collect();
        let all = &mut self.state().module.named_metadata;
        match all.iter_mut().find(|(known, _)| known == name) {
            Some((_, earlier)) => earlier.extend(nodes),
            None => all.push((name.to_owned(), nodes)),
        }
    }
}
