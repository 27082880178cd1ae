//! Tells a whole module from one that is cut short between two instructions.

use rustc_hash::FxHashSet;

use super::Binary;
use crate::spirv::{Decoration, Op};
use crate::{Error, Result};

impl Binary<'_> {
    /// Checks that the module has a memory model, that its last function ends, and that it has every function and
    /// symbol which it names.
    pub fn check_whole(&self) -> Result<()> {
        let (mut has_memory_model, mut open_function) = (false, None);
        let (mut named, mut defined) = (Vec::new(), FxHashSet::default());
        for inst in self.instructions() {
            match (inst.op, inst.operands) {
                (Op::MemoryModel, _) => has_memory_model = true,
                (Op::Function, _) => open_function = Some(inst),
                (Op::FunctionEnd, _) => open_function = None,
                (Op::EntryPoint, &[_, id, ..]) | (Op::FunctionCall, &[id, ..]) => named.push((inst, id)),
                (Op::Decorate, &[id, kind, ..]) if Decoration(kind) == Decoration::LinkageAttributes => {
                    named.push((inst, id));
                }
                _ => {}
            }
            if inst.op == Op::Function || open_function.is_none() {
                defined.insert(inst.id);
            }
        }
        if let Some(function) = open_function {
            return Err(function.locate(Error::invalid("the module is cut short: this function has no end")));
        }
        if let Some((inst, id)) = named.iter().find(|(_, id)| !defined.contains(id)) {
            return Err(inst.locate(Error::invalid(format!("the module is cut short: %{id} is not defined"))));
        }
        if has_memory_model { Ok(()) } else { Err(Error::invalid("the module is cut short: it has no OpMemoryModel")) }
    }
}
