//! The emitter that writes the body of one builtin for a GPU.

use spivot_common::spirv::Scope;
use spivot_llvm::Release;

use crate::builtins::Library;
use crate::for_gpu::table::Gpu;

#[derive(Clone, Copy)]
pub struct Destination<'e> {
    pub target: &'e Gpu,
    pub release: Release,
}

impl Library for Destination<'_> {
    fn has_halves(self) -> bool {
        self.target.has_half_library
    }
}

pub type Emitter<'e> = crate::edit::Emitter<'e, Destination<'e>>;

impl Emitter<'_> {
    pub fn scope_name(&self, scope: Scope) -> &'static str {
        self.context.target.scopes.get(scope.0 as usize).copied().unwrap_or_default()
    }
}
