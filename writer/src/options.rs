//! What the caller of the writer chooses.

use spivot_common::consumer::{Extension, Target};
use spivot_passes::{Selection, for_spirv, for_vulkan};

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub target: Target,
    /// Nothing will be linked later, and the module holds only what its kernels and the host reach.
    pub whole_program: bool,
    /// An intrinsic with no translation becomes an import if its name starts with one of these.
    pub unknown_intrinsic_prefixes: Vec<String>,
    /// Let hints, such as `nsw`, raise the version as far as the target allows.
    pub keep_hints: bool,
    pub debug_info: DebugInfo,
    pub allow_extra_diexpressions: bool,
    pub preserve_auxdata: bool,
    pub contraction: Contraction,
    /// Write `llvm.fmuladd` as a multiplication and an addition instead of OpenCL's `mad`.
    pub split_fmuladd: bool,
    /// Keep the spelling of kernel arguments' types and qualifiers in `OpString`s.
    pub kernel_argument_type_strings: bool,
    /// The most threads to use; 0 chooses by the machine.
    pub threads: usize,
    /// Skip freeing memory, for a process that is about to exit.
    pub leak_memory: bool,
    /// Stop after this phase, and give the module as text.
    pub print_after: Option<Phase>,
}

impl Options {
    pub fn has_untyped_pointers(&self) -> bool {
        self.target.allows(Extension::SPV_KHR_untyped_pointers)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Decode,
    /// All of `prepare`, or some of its passes.
    Passes(Selection),
    Lower,
    Pointees,
    /// Some of the passes for Vulkan.
    Vulkan(Selection),
}

impl Phase {
    /// Gives each phase and each pass with its name, in the order in which they run.
    pub fn all() -> Vec<(&'static str, Self)> {
        let mut all = vec![("decode", Self::Decode)];
        all.extend(for_spirv::pass_names().map(|name| (name, Self::Passes(Selection::Through(name)))));
        all.extend([("prepare", Self::Passes(Selection::All)), ("lower", Self::Lower), ("pointees", Self::Pointees)]);
        all.extend(for_vulkan::pass_names().map(|name| (name, Self::Vulkan(Selection::Through(name)))));
        all
    }
}

/// The instruction set that carries debug information.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DebugInfo {
    None,
    #[default]
    OpenCl100,
    NonSemanticShader100,
    NonSemanticShader200,
}

/// Whether a driver may fuse a kernel's floating-point operations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Contraction {
    /// Contraction is allowed unless the IR shows that the source ruled it out.
    #[default]
    On,
    Off,
    Fast,
}
