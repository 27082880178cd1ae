//! Removes glue that nothing uses.

use spivot_llvm::handle::Handle;

use super::{Code, Id, pseudo};

impl Code {
    /// `first` is the earliest instruction that was created for the body.
    pub fn remove_unused_glue(&self, body: &mut Vec<Id>, first: Id) {
        if !body.iter().any(|&id| self[id].is_glue) {
            return;
        }
        // Most operands are no glue, and to mark them all is quicker than to look at each.
        let mut is_used = vec![false; self.len() - first.index()];
        let mark = |is_used: &mut [bool], id: Id| {
            is_used.get_mut(id.index().wrapping_sub(first.index())).is_some_and(|it| !std::mem::replace(it, true))
        };
        let mut pending = Vec::new();
        for &id in body.iter() {
            if self[id].is_glue {
                pending.push(id);
            } else if self[id].op != pseudo::DEBUG_RECORD {
                self.uses(id).for_each(|used| _ = mark(&mut is_used, used));
            }
        }
        let count = pending.len();
        pending.retain(|&id| is_used[id.index() - first.index()]);
        if pending.len() == count {
            return;
        }
        while let Some(id) = pending.pop() {
            pending.extend(self.uses(id).filter(|&used| mark(&mut is_used, used) && self[used].is_glue));
        }
        body.retain(|&id| !self[id].is_glue || is_used[id.index() - first.index()]);
    }
}
