//! What metadata, attributes and annotations say in SPIR-V's decorations, execution modes and operands.
//!
//! [`spivot_common::spellings`] has the names, and the grammar tells each one's operands and what it needs. A hint
//! that the target cannot take is dropped; anything that bears on results is an error that names the flag.

mod aliasing;
mod annotations;
mod arguments;
mod decorations;
mod instructions;
mod modes;
mod symbols;

use rustc_hash::FxHashMap;
use spivot_common::Result;
use spivot_common::spirv::Op;
use spivot_llvm::metadata::NodeId;

pub use self::instructions::is_extension_intrinsic;
use crate::code::{Decorate, Id};
use crate::lower::Lowerer;

#[derive(Default)]
pub struct State {
    /// These join the core's at the end, and replace those that they contradict.
    decorations: Vec<Decorate>,
    /// Those of the function that is being lowered.
    pub alias_declarations: FxHashMap<(NodeId, Op), Id>,
}

impl Lowerer<'_> {
    /// Runs last, when every function, variable and entry point is there.
    pub fn lower_extensions(&mut self) -> Result<()> {
        self.decorate_symbols()?;
        self.lower_global_annotations()?;
        self.lower_execution_modes()?;
        self.merge_decorations();
        Ok(())
    }
}
