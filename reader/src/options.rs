//! What the caller of the reader chooses.

use spivot_common::Format;
use spivot_llvm::Release;

use spivot_passes::for_gpu::{self, Gpu};
use spivot_passes::{Selection, from_spirv};

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub format: Format,
    pub release: Release,
    /// Give images, samplers, events and their kin as pointers in every release.
    pub handles_as_pointers: bool,
    /// The most threads to use; 0 chooses by the machine.
    pub threads: usize,
    /// The GPU that the IR is for, in place of SPIR's own target.
    pub target: Option<&'static Gpu>,
    /// The processor of that GPU, such as `gfx1100`.
    pub processor: Option<String>,
    /// The kernels to keep. Without any, the whole module stays.
    pub kernels: Vec<String>,
    /// Numbers of SPIR's address spaces, each with the number that the IR is to have for it.
    pub address_spaces: Vec<(u32, u32)>,
    /// The address space of all functions.
    pub function_space: Option<u32>,
    /// Keep `builtins` for a GPU too, where the vocabulary is otherwise that of its libclc.
    pub has_chosen_builtins: bool,
    pub builtins: Builtins,
    pub mangling: Mangling,
    /// Read builtin variables as `__spirv_BuiltIn*` globals instead of calls.
    pub builtin_globals: bool,
    /// The bits that replace the default of each specialization constant, by its SpecId.
    pub spec_constants: Vec<(u32, u64)>,
    /// Give each specialization constant as a call of `__spirv_SpecConstant`, from which the writer makes it again.
    pub keeps_spec_constants: bool,
    pub kernel_argument_names: bool,
    /// Take the spelling of kernel arguments' types and qualifiers from `OpString`s.
    pub kernel_argument_type_strings: bool,
    /// Put functions whose address is taken in an address space of their own.
    pub function_pointer_address_space: bool,
    /// Skip freeing memory, for a process that is about to exit.
    pub leak_memory: bool,
    /// Stop after this phase, and give the module as text.
    pub print_after: Option<Phase>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Index,
    Build,
    Passes(Selection),
    Downgrade,
}

impl Phase {
    /// Gives each phase and each pass with its name, in the order in which they run.
    pub fn all() -> Vec<(&'static str, Self)> {
        let mut all = vec![("index", Self::Index), ("build", Self::Build)];
        let passes = from_spirv::pass_names().chain(for_gpu::pass_names());
        all.extend(passes.map(|name| (name, Self::Passes(Selection::Through(name)))));
        all.push(("downgrade", Self::Downgrade));
        all
    }
}

impl Options {
    pub(crate) fn for_passes(&self) -> for_gpu::Settings {
        for_gpu::Settings {
            gpu: self.target,
            processor: self.processor.clone(),
            release: self.release,
            kernels: self.kernels.clone(),
            address_spaces: self.address_spaces.clone(),
            function_space: self.function_space,
            keeps_builtins: self.has_chosen_builtins,
            handles_as_pointers: self.handles_as_pointers,
        }
    }
}

/// The vocabulary in which builtins are called.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Builtins {
    #[default]
    Spirv,
    OpenCl20,
    OpenCl12,
}

/// How the names of builtins are mangled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mangling {
    #[default]
    Spir,
    Named,
    None,
}
