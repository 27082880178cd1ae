//! The index as text, for people.

use std::fmt::{self, Display, Formatter};

use super::Layout;

impl Display for Layout<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let name = |id| self.name(id).map(|name| format!(" \"{}\"", String::from_utf8_lossy(name))).unwrap_or_default();
        for inst in self.globals.iter().chain(self.functions.iter().map(|function| &function.header)) {
            write!(out, "word {}: %{} = {:?}{}", inst.offset, inst.id, inst.op, name(inst.id))?;
            self.decorations(inst.id).iter().try_for_each(|decorated| write!(out, " {:?}", decorated.kind))?;
            writeln!(out)?;
            let blocks = self.function_index(inst.id).map_or(0..0, |index| self.functions[index].blocks.clone());
            for block in &self.blocks[blocks] {
                writeln!(
                    out,
                    "  words {} to {}: block %{}{}",
                    block.start,
                    block.terminator,
                    block.label,
                    name(block.label)
                )?;
            }
        }
        Ok(())
    }
}
