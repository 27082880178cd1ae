//! Metadata. A numbered node is parsed when something first leads to it, so a module has only what it uses, as in
//! bitcode. A body only notes where its metadata stands, since the bodies are parsed side by side and the graph is one.

use std::borrow::Cow;
use std::hash::BuildHasher;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::cursor::unescape;
use super::parser::Parser;
use crate::Result;
use crate::ir::{Attachment, ConstantId, display};
use crate::metadata::{Node, NodeId, Order};

#[derive(Default)]
pub struct Nodes<'t> {
    /// The tables of a body have this. It maps each spelling of metadata to where that first stands, and one more than
    /// its position here serves as its [`NodeId`].
    pub deferred: Option<IndexMap<&'t str, usize, FxBuildHasher>>,
    /// Each node of the outline has its handle here, once something has named it.
    pub numbered: Vec<NodeId>,
    /// These are the positions in the outline of the nodes that were named since the last [`Parser::settle`].
    fresh: Vec<u32>,
    /// The types whose sizes and offsets are nodes wait here.
    pub extents: Vec<(NodeId, [NodeId; 2])>,
    texts: FxHashMap<Cow<'t, [u8]>, NodeId>,
    constants: FxHashMap<ConstantId, NodeId>,
    by_hash: FxHashMap<u64, NodeId>,
}

impl<'t> Parser<'_, 't> {
    /// Parses any metadata but `null`: a node, a string, or a constant with its type.
    pub fn metadata(&mut self) -> Result<NodeId> {
        if self.tables.nodes.deferred.is_some() {
            return self.defer();
        }
        let first = self.cursor;
        if !self.cursor.eat(b'!') {
            return self.typed_constant().map(|constant| self.constant_node(constant));
        }
        match self.cursor.peek() {
            b'"' => self.cursor.string().map(|text| self.text_node(text)),
            b'0'..=b'9' => {
                self.cursor = first;
                self.node_position().map(|position| self.numbered_node(position))
            }
            _ => {
                let id = self.tables.module.metadata.add(Node::default());
                self.nested(|this| this.define_node(id, false)).map(|()| id)
            }
        }
    }

    /// Gives the handle of a node of the outline, which is empty until [`Self::settle`] has ended.
    pub fn numbered_node(&mut self, position: u32) -> NodeId {
        let nodes = &mut self.tables.nodes;
        if nodes.numbered[position as usize].is_none() {
            nodes.numbered[position as usize] = self.tables.module.metadata.add(Node::default());
            nodes.fresh.push(position);
        }
        nodes.numbered[position as usize]
    }

    pub fn metadata_or_null(&mut self) -> Result<NodeId> {
        if self.cursor.eat_word("null") { Ok(NodeId::NONE) } else { self.metadata() }
    }

    /// Parses metadata that is neither a string nor a constant.
    pub fn node(&mut self) -> Result<NodeId> {
        let is_node = self.cursor.peek() == b'!' && self.cursor.byte(1) != b'"';
        if is_node { self.metadata() } else { Err(self.cursor.expected("a node of metadata")) }
    }

    /// Takes a node's number with its `!`, and finds it in the outline.
    #[inline]
    pub fn node_position(&mut self) -> Result<u32> {
        let first = self.cursor;
        self.cursor.advance(1);
        let position = self.names.outline.node_positions.get(&self.cursor.bare_key()?);
        position.ok_or_else(|| first.expected("metadata that is defined"))
    }

    /// Passes metadata that starts with a `!`.
    #[inline]
    pub fn skip_node(&mut self) -> Result<()> {
        match [self.cursor.peek(), self.cursor.byte(1)] {
            [b'!', b'0'..=b'9'] => self.node_position().map(drop),
            [b'!', _] => {
                self.cursor.metadata_name();
                self.cursor.skip().map(drop)
            }
            _ => Err(self.cursor.expected("a node of metadata")),
        }
    }

    fn defer(&mut self) -> Result<NodeId> {
        let start = self.cursor.at;
        if self.cursor.peek() == b'!' { self.skip_node() } else { self.typed_constant().map(drop) }?;
        Ok(self.deferred_node(&self.cursor.text[start..self.cursor.at], start))
    }

    /// The empty spelling stands for what the graph has no form for.
    pub fn deferred_node(&mut self, spelling: &'t str, at: usize) -> NodeId {
        let entry = self.tables.nodes.deferred.get_or_insert_default().entry(spelling);
        let id = NodeId(entry.index() as u32 + 1);
        entry.or_insert(at);
        id
    }

    pub fn text_node(&mut self, text: Cow<'t, [u8]>) -> NodeId {
        let graph = &mut self.tables.module.metadata;
        *self.tables.nodes.texts.entry(text).or_insert_with_key(|text| {
            let node = graph.store_text(text);
            graph.add(node)
        })
    }

    pub fn constant_node(&mut self, constant: ConstantId) -> NodeId {
        let (node, graph) = (self.tables.module.constant_node(constant), &mut self.tables.module.metadata);
        *self.tables.nodes.constants.entry(constant).or_insert_with(|| graph.add(node))
    }

    /// Parses what follows the `!` of a tuple or a debug node.
    fn define_node(&mut self, id: NodeId, is_distinct: bool) -> Result<()> {
        self.tables.module.metadata[id] = if self.cursor.eat(b'{') {
            let items = self.list(b'}', Self::metadata_or_null)?;
            Node { is_distinct, ..self.tables.module.metadata.store_list(&items) }
        } else {
            self.debug_node(id, is_distinct)?
        };
        Ok(())
    }

    /// Runs `parse`, and then parses all nodes that its results lead to. Equal nodes become one, unless they are
    /// distinct.
    pub fn settle(&mut self, parse: impl FnOnce(&mut Self) -> Result<Vec<NodeId>>) -> Result<Vec<NodeId>> {
        let first = self.tables.module.metadata.bound();
        let (mut roots, mut parsed) = (parse(self)?, 0);
        while let Some(&position) = self.tables.nodes.fresh.get(parsed) {
            self.definition(self.names.outline.nodes[position as usize], |this| {
                let is_distinct = this.cursor.eat_word("distinct");
                this.cursor.expect(b'!')?;
                this.define_node(this.tables.nodes.numbered[position as usize], is_distinct)
            })?;
            parsed += 1;
        }
        for (ty, extent) in self.tables.nodes.extents.drain(..) {
            self.tables.module.metadata.settle_extent(ty, extent);
        }
        let kept = self.merge_equal_nodes(first);
        let keep = |node: &mut NodeId| *node = node.index().checked_sub(first).map_or(*node, |index| kept[index]);
        let nodes = &mut self.tables.nodes;
        for position in nodes.fresh.drain(..) {
            keep(&mut nodes.numbered[position as usize]);
        }
        roots.iter_mut().for_each(keep);
        Ok(roots)
    }

    /// Gives, for each node from `first` on, the one that stands for it from now on.
    fn merge_equal_nodes(&mut self, first: usize) -> Vec<NodeId> {
        let graph = &mut self.tables.module.metadata;
        let ids: Vec<_> = (first..graph.bound()).map(|index| NodeId(index as u32)).collect();
        let (mut kept, mut order, mut listed) = (ids.clone(), Order::default(), Vec::new());
        for root in 0..ids.len() as u32 {
            order.list(root, &mut listed, |index, parts| {
                let merged = graph.references(ids[index as usize]).filter(|&part| !graph[part].is_distinct);
                parts.extend(merged.filter_map(|part| part.0.checked_sub(first as u32)));
            });
        }
        let keep = |kept: &[NodeId], node: NodeId| node.index().checked_sub(first).map_or(node, |index| kept[index]);
        for index in listed.into_iter().map(|index| index as usize) {
            graph.redirect(ids[index], |part| keep(&kept, part));
            let content = graph.content(ids[index]);
            if !content.0.is_distinct {
                let known = *self.tables.nodes.by_hash.entry(FxBuildHasher.hash_one(content)).or_insert(ids[index]);
                kept[index] = if graph.content(known) == content { known } else { ids[index] };
            }
        }
        // A node in a cycle has come before one of its parts.
        for (&id, &stand_in) in ids.iter().zip(&kept) {
            if id == stand_in { graph.redirect(id, |part| keep(&kept, part)) } else { graph[id] = Node::default() }
        }
        kept
    }

    /// Gives the position of a kind among the module's, unless it is dropped.
    #[inline]
    pub fn kind_of(&mut self, name: &str) -> Option<u32> {
        if !self.names.detail.keeps_kind(name) {
            return None;
        }
        Some(self.tables.kind(&display(&unescape(name))))
    }

    /// Parses the name of a kind and its node.
    pub fn global_attachment(&mut self, attachments: &mut Vec<Attachment>, debug: &mut Vec<NodeId>) -> Result<()> {
        let name = self.cursor.metadata_name();
        let settled = |this: &mut Self| this.settle(|this| Ok(vec![this.node()?])).map(|nodes| nodes[0]);
        match name {
            "dbg" => debug.push(settled(self)?),
            _ if let Some(kind) = self.kind_of(name) => attachments.push(Attachment { kind, node: settled(self)? }),
            _ => self.skip_node()?,
        }
        Ok(())
    }
}
