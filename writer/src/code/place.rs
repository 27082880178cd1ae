//! Where in the source an instruction comes from.

use spivot_common::Error;
use spivot_llvm::ir::{Function, Module};
use spivot_llvm::metadata::Location;

/// Where the source has an instruction: the `location` of the LLVM instruction that it comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place(pub u32);

impl Place {
    pub const NONE: Self = Self(0);

    pub fn location(self, function: &Function) -> Location {
        function.body.locations.get((self.0 as usize).wrapping_sub(1)).copied().unwrap_or_default()
    }

    /// Gives an error this place as its location.
    pub fn locate(self, error: Error, module: &Module, function: &Function) -> Error {
        spivot_passes::locate(error, module, function, self.0)
    }
}
