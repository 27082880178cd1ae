//! Removes glue that nothing uses.

use spivot_llvm::handle::Handle;

use super::{Code, Id, Operand, pseudo};

impl Code {
    /// `first` is the earliest instruction that was created for the body. All later ones must be in the body, be global,
    /// or have been discarded.
    pub fn remove_unused_glue(&self, body: &mut Vec<Id>, first: Id) {
        if !body.iter().any(|&id| self[id].is_glue) {
            return;
        }
        // One loop over all operands is quicker than one for each instruction. The last count is for those of no interest.
        let other = self.len() - first.index();
        let slot = |operand: &Operand| match *operand {
            Operand::Id(id) => id.index().wrapping_sub(first.index()).min(other),
            _ => other,
        };
        let mut uses = vec![0u32; other + 1];
        for operand in &self.operands[self[first].start as usize..] {
            uses[slot(operand)] += 1;
        }
        // Only a phi comes before what it uses, and that is never glue.
        let mut kept = body.len();
        for position in (0..body.len()).rev() {
            let id = body[position];
            let is_unused = self[id].is_glue & (uses[slot(&id.into())] == 0);
            if is_unused || self[id].op == pseudo::DEBUG_RECORD {
                self.operands(id).iter().for_each(|operand| uses[slot(operand)] -= 1);
            }
            if !is_unused {
                kept -= 1;
                body[kept] = id;
            }
        }
        body.drain(..kept);
    }
}
