//! What an instruction says beyond the function that the reader calls for it. The writer's `readback` explains why.

use std::fmt::{self, Display, Formatter};

use spivot_llvm::ir::{Attribute, AttributeSet, display};

/// A string attribute of a call or a kernel. Without it a call still means what its name says.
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
    /// The kernel allows contraction, in a module in which another kernel does not.
    pub contracts: bool,
    /// The kernel's body is exported, so that other modules can call it.
    pub exported: bool,
}

impl CallNote {
    pub const ATTRIBUTE: &str = "spirv.exact";

    pub fn of(attributes: &AttributeSet) -> Self {
        let Some(text) = attributes.text(Self::ATTRIBUTE).map(display) else { return Self::default() };
        let has = |flag| text.split(' ').any(|word| word == flag);
        Self {
            constants: text.split(' ').filter_map(|word| word.parse().ok()).collect(),
            step: has("step"),
            temporaries: has("temporaries"),
            fence: has("fence"),
            contracts: has("contracts"),
            exported: has("exported"),
        }
    }

    /// `None` if the note says nothing.
    pub fn attribute(&self) -> Option<Attribute> {
        (*self != Self::default()).then(|| Attribute::text(Self::ATTRIBUTE.as_bytes(), self.to_string().as_bytes()))
    }
}

impl Display for CallNote {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let flags = [
            (self.step, "step"),
            (self.temporaries, "temporaries"),
            (self.fence, "fence"),
            (self.contracts, "contracts"),
            (self.exported, "exported"),
        ];
        let flags = flags.into_iter().filter(|(set, _)| *set).map(|(_, word)| word.to_owned());
        out.write_str(&self.constants.iter().map(u32::to_string).chain(flags).collect::<Vec<_>>().join(" "))
    }
}
