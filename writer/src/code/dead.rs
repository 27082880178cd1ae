//! Removes glue that nothing uses.

use spivot_llvm::handle::Handle;

use super::{Code, Id, pseudo};

impl Code {
    /// `first` is the earliest instruction that was created for the body.
    pub fn remove_unused_glue(&self, body: &mut Vec<Id>, first: Id) {
        if !body.iter().any(|&id| self[id].is_glue) {
            return;
        }
        let mut reached = vec![false; self.len() - first.index()];
        let is_root = |&id: &Id| !self[id].is_glue && self[id].op != pseudo::DEBUG_RECORD;
        let mut pending: Vec<Id> = body.iter().copied().filter(is_root).collect();
        while let Some(id) = pending.pop() {
            for used in self.uses(id).filter(|&used| used >= first && self[used].is_glue) {
                if !std::mem::replace(&mut reached[used.index() - first.index()], true) {
                    pending.push(used);
                }
            }
        }
        body.retain(|&id| !self[id].is_glue || reached[id.index() - first.index()]);
    }
}
