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
        let mut pending = Vec::new();
        for &root in body.iter().filter(|&&id| !self[id].is_glue && self[id].op != pseudo::DEBUG_RECORD) {
            let mut next = Some(root);
            while let Some(id) = next {
                for used in self.uses(id).filter(|&used| used >= first && self[used].is_glue) {
                    if !std::mem::replace(&mut reached[used.index() - first.index()], true) {
                        pending.push(used);
                    }
                }
                next = pending.pop();
            }
        }
        body.retain(|&id| !self[id].is_glue || reached[id.index() - first.index()]);
    }
}
