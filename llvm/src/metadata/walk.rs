//! Walks that use no recursion, end on cyclic input, and take linear time.

use super::{Graph, Node, NodeId};

/// Lists numbered things so that each follows what it depends on.
#[derive(Default)]
pub struct Order {
    seen: Vec<bool>,
    stack: Vec<(u32, bool)>,
    dependencies: Vec<u32>,
}

impl Order {
    /// Appends `root`, and all that it depends on, to `listed`, leaving out what an earlier call listed.
    ///
    /// The dependency that closes a cycle comes later than its user: callers treat it as missing.
    pub fn list(&mut self, root: u32, listed: &mut Vec<u32>, mut dependencies: impl FnMut(u32, &mut Vec<u32>)) {
        self.stack.push((root, false));
        while let Some((item, entered)) = self.stack.pop() {
            let index = item as usize;
            if index >= self.seen.len() {
                self.seen.resize(index + 1, false);
            }
            if entered {
                listed.push(item);
            } else if !std::mem::replace(&mut self.seen[index], true) {
                self.stack.push((item, true));
                dependencies(item, &mut self.dependencies);
                self.stack.extend(self.dependencies.drain(..).rev().map(|dependency| (dependency, false)));
            }
        }
    }
}

/// Finds where a chain of nodes ends, such as the type under a pile of typedefs, and remembers it.
#[derive(Clone)]
pub struct Shortcuts {
    step: fn(&Node) -> Option<NodeId>,
    ends: Vec<Option<NodeId>>,
    path: Vec<NodeId>,
}

impl Shortcuts {
    /// `step` gives the next node of the chain, or `None` for the last.
    pub fn new(step: fn(&Node) -> Option<NodeId>) -> Self {
        Self { step, ends: Vec::new(), path: Vec::new() }
    }

    /// A chain that runs in a circle ends in [`NodeId::NONE`].
    pub fn end(&mut self, graph: &Graph, start: NodeId) -> NodeId {
        let mut current = start;
        while let Some(next) = (self.step)(&graph[current]) {
            if self.ends.len() < graph.bound() {
                self.ends.resize(graph.bound(), None);
            }
            if let Some(known) = self.ends[current.index()] {
                current = known;
                break;
            }
            self.ends[current.index()] = Some(NodeId::NONE);
            self.path.push(current);
            current = next;
        }
        for passed in self.path.drain(..) {
            self.ends[passed.index()] = Some(current);
        }
        current
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Kind, Link};
    use super::*;

    #[test]
    fn dependencies_come_first_and_cycles_end() {
        let edges: [&[u32]; 4] = [&[1, 2], &[2], &[3], &[1]];
        let (mut order, mut listed) = (Order::default(), Vec::new());
        for root in [0, 2] {
            order.list(root, &mut listed, |item, out| out.extend(edges[item as usize]));
        }
        assert_eq!(listed, [3, 2, 1, 0]);
    }

    #[test]
    fn a_chain_ends_at_its_base_and_a_circle_at_none() {
        let mut graph = Graph::default();
        let derived = |base| Node::new(Kind::DerivedType, 0).with(Link::Type, base);
        let base = graph.add(Node::new(Kind::BasicType, 0));
        let top = (0..100_000).fold(base, |below, _| graph.add(derived(below)));
        let circle = graph.add(derived(NodeId::NONE));
        graph[circle][Link::Type] = circle;

        let mut bases = Shortcuts::new(|node| (node.kind == Kind::DerivedType).then(|| node[Link::Type]));
        assert_eq!(bases.end(&graph, top), base);
        assert_eq!(bases.end(&graph, circle), NodeId::NONE);
    }
}
