//! All the metadata of a module.

use std::ops::{Index, IndexMut};

use super::{Kind, Link, Node, NodeId};
use crate::handle::found;

/// The metadata nodes of a module. Their references may form cycles.
#[derive(Clone, Debug)]
pub struct Graph {
    nodes: Vec<Node>,
    bytes: Vec<u8>,
    items: Vec<NodeId>,
    words: Vec<u64>,
}

impl Default for Graph {
    fn default() -> Self {
        Self { nodes: vec![Node::default()], bytes: Vec::new(), items: Vec::new(), words: Vec::new() }
    }
}

impl Graph {
    /// One more than the largest [`NodeId::index`].
    pub fn bound(&self) -> usize {
        self.nodes.len()
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        (1..self.nodes.len() as u32).map(NodeId)
    }

    pub fn add(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        NodeId(self.nodes.len() as u32 - 1)
    }

    /// Forgets the nodes from this index on, to which no other may refer.
    pub(crate) fn truncate(&mut self, bound: usize) {
        self.nodes.truncate(bound);
    }

    /// The empty text is the null reference, as in LLVM.
    pub fn add_text(&mut self, text: &[u8]) -> NodeId {
        if text.is_empty() {
            return NodeId::NONE;
        }
        let node = self.store_text(text);
        self.add(node)
    }

    pub fn add_list(&mut self, items: &[NodeId]) -> NodeId {
        let node = self.store_list(items);
        self.add(node)
    }

    pub fn add_expression(&mut self, words: &[u64]) -> NodeId {
        let node = self.store_expression(words);
        self.add(node)
    }

    /// A number that is no constant of a module yet.
    pub fn add_constant(&mut self, width: u64, bits: u64) -> NodeId {
        self.add(Node { size: width, offset: bits, ..Node::new(Kind::Constant, 0) })
    }

    pub fn store_text(&mut self, text: &[u8]) -> Node {
        store(Kind::Text, &mut self.bytes, text)
    }

    pub fn store_list(&mut self, items: &[NodeId]) -> Node {
        store(Kind::List, &mut self.items, items)
    }

    pub fn store_expression(&mut self, words: &[u64]) -> Node {
        store(Kind::Expression, &mut self.words, words)
    }

    pub fn text(&self, id: NodeId) -> &[u8] {
        stored(Kind::Text, &self.bytes, &self[id])
    }

    pub fn list(&self, id: NodeId) -> &[NodeId] {
        stored(Kind::List, &self.items, &self[id])
    }

    pub fn expression(&self, id: NodeId) -> &[u64] {
        stored(Kind::Expression, &self.words, &self[id])
    }

    /// The nodes that a node refers to.
    pub fn references(&self, id: NodeId) -> impl DoubleEndedIterator<Item = NodeId> {
        self[id].links.iter().chain(self.items_of(&self[id])).copied().filter(|next| !next.is_none())
    }

    /// Gives the items of a list, or what a verbatim node refers to in each of its fields.
    pub(super) fn items_of(&self, node: &Node) -> &[NodeId] {
        stored(if node.kind == Kind::Verbatim { Kind::Verbatim } else { Kind::List }, &self.items, node)
    }

    /// Each field of the record is either a number or a reference.
    pub(super) fn store_verbatim(&mut self, numbers: &[u64], references: &[NodeId]) -> Node {
        let number = self.words.len() as u32;
        self.words.extend_from_slice(numbers);
        Node { number, ..store(Kind::Verbatim, &mut self.items, references) }
    }

    pub(super) fn numbers_of(&self, verbatim: &Node) -> &[u64] {
        &self.words[verbatim.number as usize..][..verbatim.size as usize]
    }

    /// Changes each reference of a node.
    pub(crate) fn redirect(&mut self, id: NodeId, mut new: impl FnMut(NodeId) -> NodeId) {
        let node = &mut self.nodes[id.index()];
        let has_items = matches!(node.kind, Kind::List | Kind::Verbatim);
        let items = if has_items { &mut self.items[node.offset as usize..][..node.size as usize] } else { &mut [] };
        for reference in node.links.iter_mut().chain(items).filter(|reference| !reference.is_none()) {
            *reference = new(*reference);
        }
    }

    /// Gives all that a node holds, in a form that can be compared with what another holds.
    pub(crate) fn content(&self, id: NodeId) -> (Node, &[u8], &[NodeId], &[u64]) {
        let node = &self[id];
        let words = if node.kind == Kind::Verbatim { self.numbers_of(node) } else { self.expression(id) };
        let is_stored = matches!(node.kind, Kind::Text | Kind::List | Kind::Expression | Kind::Verbatim);
        let head = if is_stored { Node { offset: 0, number: 0, ..*node } } else { *node };
        (head, self.text(id), self.items_of(node), words)
    }

    /// Moves items from one list of each node of a kind to one list of a node of another kind. `new_owner` is given the
    /// present owner and the item.
    pub(crate) fn move_items(
        &mut self,
        (from_kind, from): (Kind, Link),
        (to_kind, to): (Kind, Link),
        mut new_owner: impl FnMut(&Self, NodeId, NodeId) -> Option<NodeId>,
    ) {
        let (mut moved, mut kept_lists) = (Vec::new(), rustc_hash::FxHashMap::default());
        for owner in self.ids() {
            let list = self[owner][from];
            if self[owner].kind != from_kind || list.is_none() {
                continue;
            }
            // Any number of nodes may share one list, which is looked through once.
            self[owner][from] = *kept_lists.entry(list).or_insert_with(|| {
                let mut kept = self.list(list).to_vec();
                kept.retain(|&item| {
                    let taker = new_owner(self, owner, item).filter(|&taker| self[taker].kind == to_kind);
                    moved.extend(taker.map(|taker| (taker, item)));
                    taker.is_none()
                });
                if kept.len() == self.list(list).len() { list } else { self.add_list(&kept) }
            });
        }
        moved.sort_by_key(|&(taker, _)| taker);
        for of_one in moved.chunk_by(|left, right| left.0 == right.0) {
            let taker = of_one[0].0;
            let items: Vec<_> =
                self.list(self[taker][to]).iter().copied().chain(of_one.iter().map(|row| row.1)).collect();
            self[taker][to] = self.add_list(&items);
        }
    }

    pub(crate) fn list_mut(&mut self, id: NodeId) -> &mut [NodeId] {
        let node = self[id];
        &mut self.items[node.offset as usize..][..node.size as usize]
    }

    /// The value of a constant number, read as signed.
    pub fn integer(&self, id: NodeId) -> Option<i64> {
        let node = &self[id];
        let unused = 64 - node.size.clamp(1, 64);
        (node.kind == Kind::Constant && node.size != 0).then(|| (node.offset << unused) as i64 >> unused)
    }
}

fn store<T: Copy>(kind: Kind, pool: &mut Vec<T>, contents: &[T]) -> Node {
    let offset = pool.len() as u64;
    pool.extend_from_slice(contents);
    Node { offset, size: contents.len() as u64, ..Node::new(kind, 0) }
}

fn stored<'a, T>(kind: Kind, pool: &'a [T], node: &Node) -> &'a [T] {
    if node.kind == kind { &pool[node.offset as usize..][..node.size as usize] } else { &[] }
}

impl Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        found(self.nodes.get(id.index()))
    }
}

impl IndexMut<NodeId> for Graph {
    fn index_mut(&mut self, id: NodeId) -> &mut Node {
        found(self.nodes.get_mut(id.index()))
    }
}
