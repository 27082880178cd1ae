//! The strongly connected components of a graph, by Tarjan's algorithm without recursion.

use crate::handle::{Handle, Lists, Table};

const NONE: u32 = u32::MAX;

#[derive(Clone)]
pub struct Components<H> {
    /// The number of each node's component. An edge never leads to a higher number.
    pub numbers: Table<H, u32>,
    /// Whether a path of one or more edges leads from each node back to itself.
    pub is_cyclic: Table<H, bool>,
    /// All nodes, sorted by the numbers of their components.
    pub order: Vec<H>,
}

impl<H: Handle + PartialEq> Components<H> {
    pub fn of(edges: &Lists<H, H>) -> Self {
        let count = edges.owners().len();
        let mut found = Self {
            numbers: Table::filled(NONE, count),
            is_cyclic: Table::filled(false, count),
            order: Vec::with_capacity(count),
        };
        // `ranks` has the order of discovery, and `lowest` the earliest open node that each one reaches.
        let (mut ranks, mut lowest) = (Table::<H, u32>::filled(NONE, count), Table::<H, u32>::filled(NONE, count));
        let (mut open, mut path, mut discovered) = (Vec::new(), Vec::new(), 0);
        for root in edges.owners() {
            if ranks[root] == NONE {
                path.push((root, 0));
            }
            while let Some((node, next)) = path.pop() {
                if next == 0 {
                    (ranks[node], lowest[node]) = (discovered, discovered);
                    discovered += 1;
                    open.push(node);
                } else if found.numbers[edges[node][next - 1]] == NONE {
                    lowest[node] = lowest[node].min(lowest[edges[node][next - 1]]);
                }
                if let Some(&target) = edges[node].get(next) {
                    found.is_cyclic[node] |= target == node;
                    path.push((node, next + 1));
                    if ranks[target] == NONE {
                        path.push((target, 0));
                    }
                } else if lowest[node] == ranks[node] {
                    let start = open.iter().rposition(|&member| member == node).unwrap_or(0);
                    found.add(&open[start..]);
                    open.truncate(start);
                }
            }
        }
        found
    }

    fn add(&mut self, members: &[H]) {
        let number = self.order.len() as u32;
        for &member in members {
            self.numbers[member] = number;
            self.is_cyclic[member] |= members.len() > 1;
            self.order.push(member);
        }
    }

    /// Gives the members of each component, beginning with those that lead to no other.
    pub fn groups(&self) -> impl Iterator<Item = &[H]> {
        self.order.chunk_by(|&left, &right| self.numbers[left] == self.numbers[right])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::BlockId;

    #[test]
    fn agrees_with_the_transitive_closure_on_random_graphs() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let count = random.usize(1..10);
            let pairs: Vec<_> =
                (0..random.usize(..2 * count)).map(|_| (random.usize(..count), random.usize(..count))).collect();
            let mut reaches = vec![vec![false; count]; count];
            for &(from, to) in &pairs {
                reaches[from][to] = true;
            }
            for via in 0..count {
                for from in 0..count {
                    for to in 0..count {
                        reaches[from][to] |= reaches[from][via] && reaches[via][to];
                    }
                }
            }
            let id = BlockId::from_index;
            let found = Components::of(&Lists::new(count, pairs.iter().map(|&(from, to)| (id(from), id(to)))));
            for (from, to) in (0..count * count).map(|pair| (pair / count, pair % count)) {
                let together = from == to || reaches[from][to] && reaches[to][from];
                assert_eq!(found.numbers[id(from)] == found.numbers[id(to)], together, "{pairs:?}");
                assert!(!reaches[from][to] || found.numbers[id(to)] <= found.numbers[id(from)], "{pairs:?}");
                assert_eq!(found.is_cyclic[id(from)], reaches[from][from], "{pairs:?}");
            }
        }
    }
}
