//! Debug locations for code that is copied into another function.

use rustc_hash::FxHashMap;
use spivot_llvm::ir::Function;
use spivot_llvm::metadata::{Graph, Kind, Link, Location, Node, NodeId};

/// Marks the locations of a callee as inlined at one call.
pub struct Inlining {
    /// For each call site in the callee's own locations, its copy. The null reference has the new call site.
    sites: FxHashMap<NodeId, NodeId>,
}

impl Inlining {
    pub fn at(graph: &mut Graph, call: Location) -> Self {
        let node = Node { is_distinct: true, line: call.line, column: call.column, ..Node::new(Kind::Location, 0) };
        let site = graph.add(node.with(Link::Scope, call.scope).with(Link::Target, call.inlined_at));
        Self { sites: FxHashMap::from_iter([(NodeId::NONE, site)]) }
    }

    pub fn location(&mut self, graph: &mut Graph, location: Location) -> Location {
        let (mut chain, mut site) = (Vec::new(), location.inlined_at);
        while !self.sites.contains_key(&site) {
            chain.push(site);
            site = graph[site][Link::Target];
        }
        let mut copy = self.sites[&site];
        for inner in chain.into_iter().rev() {
            copy = graph.add(Node { is_distinct: true, ..graph[inner] }.with(Link::Target, copy));
            self.sites.insert(inner, copy);
        }
        Location { inlined_at: copy, ..location }
    }
}

/// No two functions may share a subprogram. So a copy of a function gets one into which the original is inlined.
pub fn give_own_subprogram(graph: &mut Graph, copy: &mut Function) {
    if copy.subprogram.is_none() {
        return;
    }
    let original = graph[copy.subprogram];
    copy.subprogram = graph.add(original.with(Link::Elements, NodeId::NONE).with(Link::LinkageName, NodeId::NONE));
    let mut inlining =
        Inlining::at(graph, Location { line: original.line, scope: copy.subprogram, ..Location::default() });
    for location in &mut copy.body.locations {
        *location = inlining.location(graph, *location);
    }
}
