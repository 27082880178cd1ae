//! Which function calls which directly.

use super::Components;
use crate::handle::{Lists, Table};
use crate::ir::FunctionId;

#[derive(Clone)]
pub struct CallGraph {
    pub callers: Lists<FunctionId, FunctionId>,
    pub callees: Lists<FunctionId, FunctionId>,
}

impl CallGraph {
    /// Takes pairs of a caller and a callee, each pair once. The lists keep their order.
    pub fn new(functions: usize, calls: &[(FunctionId, FunctionId)]) -> Self {
        Self {
            callers: Lists::new(functions, calls.iter().map(|&(caller, callee)| (callee, caller))),
            callees: Lists::new(functions, calls.iter().copied()),
        }
    }

    /// Groups the functions that call each other. Callees come before their callers.
    pub fn components(&self) -> Components<FunctionId> {
        Components::of(&self.callees)
    }

    /// Marks these functions, and all that call one of them at any depth.
    pub fn reaching(&self, functions: impl IntoIterator<Item = FunctionId>) -> Table<FunctionId, bool> {
        closure(&self.callers, functions)
    }

    /// Marks these functions, and all that they call at any depth.
    pub fn reached_from(&self, functions: impl IntoIterator<Item = FunctionId>) -> Table<FunctionId, bool> {
        closure(&self.callees, functions)
    }
}

fn closure(
    edges: &Lists<FunctionId, FunctionId>,
    roots: impl IntoIterator<Item = FunctionId>,
) -> Table<FunctionId, bool> {
    let mut is_marked = Table::filled(false, edges.owners().len());
    let mut pending: Vec<_> = roots.into_iter().collect();
    while let Some(function) = pending.pop() {
        if !std::mem::replace(&mut is_marked[function], true) {
            pending.extend(&edges[function]);
        }
    }
    is_marked
}
