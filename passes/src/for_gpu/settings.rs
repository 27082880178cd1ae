//! What the reader's passes know beside the module.

use spivot_llvm::Release;

use super::table::Gpu;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The GPU that the IR is for, in place of SPIR's own target.
    pub gpu: Option<&'static Gpu>,
    /// The processor that functions are marked for.
    pub processor: Option<String>,
    pub release: Release,
    /// The kernels to keep. Without any, the whole module stays.
    pub kernels: Vec<String>,
    /// Numbers of SPIR's address spaces, each with the number that the IR is to have for it.
    pub address_spaces: Vec<(u32, u32)>,
    /// The address space of all functions.
    pub function_space: Option<u32>,
    /// Whether builtins stay calls for a GPU too, and get no code.
    pub keeps_builtins: bool,
    pub handles_as_pointers: bool,
}

impl Settings {
    pub fn change_anything(&self) -> bool {
        self.gpu.is_some()
            || !self.kernels.is_empty()
            || !self.address_spaces.is_empty()
            || self.function_space.is_some()
    }
}
