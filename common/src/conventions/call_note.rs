//! What an instruction says beyond the function that the reader calls for it. The writer's `readback` explains why.

use std::fmt::{self, Display, Formatter};

/// A string attribute of a call. Without it the call still means what its name says.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CallNote {
    /// The scopes and memory semantics, in the instruction's order. Empty if the call's arguments give them.
    pub constants: Vec<u32>,
    /// The instruction was an increment or a decrement.
    pub step: bool,
    /// The reader passes values through variables of its own.
    pub temporaries: bool,
    /// The call is a fence that keeps the order of the atomic beside it, whose own note has that order.
    pub fence: bool,
}

impl CallNote {
    pub const ATTRIBUTE: &str = "spirv.exact";
    /// The attribute's value on a kernel that allows contraction, in a module in which another kernel does not.
    pub const CONTRACTS: &[u8] = b"contracts";

    pub fn parse(text: &str) -> Self {
        let has = |flag| text.split(' ').any(|word| word == flag);
        let constants = text.split(' ').filter_map(|word| word.parse().ok()).collect();
        Self { constants, step: has("step"), temporaries: has("temporaries"), fence: has("fence") }
    }
}

impl Display for CallNote {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let flags = [(self.step, "step"), (self.temporaries, "temporaries"), (self.fence, "fence")];
        let flags = flags.into_iter().filter(|(set, _)| *set).map(|(_, word)| word.to_owned());
        out.write_str(&self.constants.iter().map(u32::to_string).chain(flags).collect::<Vec<_>>().join(" "))
    }
}
