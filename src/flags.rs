//! Options as flags, which the command line, the C API and the Python package share. Not a stable Rust interface.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Command};

pub use crate::remangle::flags::RemangleFlags;
use crate::{
    Builtins, Contraction, DebugInfo, Error, ErrorKind, Input, Mangling, ReadOptions, Result, Translation, WriteOptions,
};
use spivot_passes::Selection;

/// A parser for a flag whose values are the names in a table.
pub fn one_of<T: Copy + Send + Sync>(names: &'static [(&'static str, T)]) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names.iter().map(|(name, _)| name))
        .try_map(|name| names.iter().find(|(known, _)| *known == name).map(|(_, value)| *value).ok_or("unknown value"))
}

/// Parses flags that come without a program's name.
pub fn parse<T: Args>(flags: impl IntoIterator<Item = OsString>) -> Result<T> {
    let command = Command::new("spivot").no_binary_name(true).disable_help_flag(true).args_override_self(true);
    let matches = T::augment_args(command).try_get_matches_from(flags);
    matches.and_then(|matches| T::from_arg_matches(&matches)).map_err(|error| {
        let text = error.to_string();
        let paragraph = text.split("\n\n").next().unwrap_or_default();
        Error::new(ErrorKind::InvalidOption, paragraph.trim_start_matches("error: ").trim_end())
    })
}

/// Finds a phase or a pass by its name.
fn phase_named<T>(all: Vec<(&str, T)>, name: &str) -> Result<T> {
    let names: Vec<_> = all.iter().map(|row| row.0).collect();
    let found = all.into_iter().find(|row| row.0 == name).map(|row| row.1);
    found.ok_or_else(|| {
        Error::new(ErrorKind::InvalidOption, format!("no phase or pass has the name `{name}`"))
            .with_help(format!("in their order, they are {}", names.join(", ")))
    })
}

/// Turns the passes up to one into that one alone.
fn alone(selection: Selection) -> Selection {
    if let Selection::Through(name) = selection { Selection::Only(name) } else { selection }
}

/// Gives the name and the content of each file.
fn read_libraries(paths: &[PathBuf]) -> Result<Vec<(String, Vec<u8>)>> {
    let mut files = Vec::new();
    for path in paths {
        let name = path.display().to_string();
        let content = std::fs::read(path);
        let failure =
            |error| Error::new(ErrorKind::InvalidOption, format!("cannot read the library `{name}`: {error}"));
        files.push((name.clone(), content.map_err(failure)?));
    }
    Ok(files)
}

#[derive(Args, Default)]
#[command(about = None, long_about = None)]
pub struct WriteFlags {
    /// Link what the program uses of this module or archive
    #[arg(long, value_name = "FILE")]
    pub library: Vec<PathBuf>,
    /// Nothing will be linked later: keep only kernels and what the host may reach
    #[arg(long)]
    pub whole_program: bool,
    /// Keep only the named kernels, and make one of each plain function that is named; implies --whole-program
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub kernel: Vec<String>,
    /// Allow or rule out extensions, from left to right: +SPV_A,-SPV_B,+all,-all
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    pub ext: Vec<String>,
    /// The highest SPIR-V version to use [default: 1.6]
    #[arg(long, value_name = "VERSION")]
    pub max_version: Option<String>,
    /// Write for an environment: opencl1.2, opencl2.0 to opencl2.2, opencl3.0, opencl3.1, or vulkan1.2 to vulkan1.4
    #[arg(long, value_name = "ENV")]
    pub env: Option<String>,
    /// Add or remove optional features of the environment: +cl_khr_fp16,-cl_khr_fp64, a device's list, or -shaderFloat64
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    pub features: Vec<String>,
    /// The libclc that Vulkan's math comes from if no --library is one; the Python package names its own
    #[arg(long, value_name = "FILE", hide = true)]
    pub libclc: Option<PathBuf>,
    /// Let hints such as nsw raise the version, up to --max-version, instead of dropping them
    #[arg(long)]
    pub keep_hints: bool,
    /// Import intrinsics that have no translation: all, or those with a listed prefix
    #[arg(long, value_name = "PREFIX,...", num_args = 0..=1, require_equals = true, default_missing_value = "")]
    pub allow_unknown_intrinsics: Vec<String>,
    /// The format of debug information
    #[arg(long, value_name = "FORMAT", value_parser = one_of(DebugInfo::NAMES), default_value = "ocl-100")]
    pub debug_info: DebugInfo,
    /// Keep DWARF operations that the format of debug information does not list
    #[arg(long)]
    pub allow_extra_diexpressions: bool,
    /// Carry function attributes and metadata in non-semantic instructions
    #[arg(long)]
    pub preserve_auxdata: bool,
    /// Whether a driver may fuse floating-point operations: as the IR says (on), never, or always
    #[arg(long, value_name = "MODE", value_parser = one_of(Contraction::NAMES), default_value = "on")]
    pub fp_contract: Contraction,
    /// Write llvm.fmuladd as a multiplication and an addition, instead of mad
    #[arg(long)]
    pub split_fmuladd: bool,
    /// Keep the spelling of kernel arguments' types and qualifiers
    #[arg(long)]
    pub kernel_arg_types: bool,
    /// The most threads to use; 0 chooses by the machine
    #[arg(long, short = 'j', value_name = "N", default_value_t)]
    pub threads: usize,
    /// Stop after decode, prepare or one of its passes, lower or pointees, and give the module as text
    #[arg(long, value_name = "PHASE")]
    pub print_after: Option<String>,
    /// Run no other pass than the one that --print-after names
    #[arg(long, requires = "print_after")]
    pub only: bool,
}

impl WriteFlags {
    /// Translates the inputs, with the libraries that the flags name.
    pub fn write(&self, inputs: &[Input], options: &WriteOptions) -> Result<Translation> {
        let libraries = read_libraries(&self.library)?;
        let mut inputs = inputs.to_vec();
        inputs.extend(libraries.iter().map(|(name, content)| Input::library(name, content)));
        crate::write_program(&inputs, options)
    }

    /// Writes, reads and writes again. The second time, the module has all that it needs of the libraries.
    pub fn roundtrip(&self, input: &[u8], options: &WriteOptions) -> Result<Option<String>> {
        crate::roundtrip::compare(options, || self.write(&[Input::new("", input)], options))
    }

    pub fn options(&self) -> Result<WriteOptions> {
        let mut options = WriteOptions::new()
            .whole_program(self.whole_program)
            .keep_hints(self.keep_hints)
            .debug_info(self.debug_info)
            .allow_extra_diexpressions(self.allow_extra_diexpressions)
            .preserve_auxdata(self.preserve_auxdata)
            .contraction(self.fp_contract)
            .split_fmuladd(self.split_fmuladd)
            .kernel_argument_type_strings(self.kernel_arg_types)
            .threads(self.threads);
        if let Some(name) = &self.print_after {
            options.writer.print_after = Some(match phase_named(spivot_writer::Phase::all(), name)? {
                spivot_writer::Phase::Passes(selection) if self.only => spivot_writer::Phase::Passes(alone(selection)),
                spivot_writer::Phase::Vulkan(selection) if self.only => spivot_writer::Phase::Vulkan(alone(selection)),
                phase => phase,
            });
        }
        for name in &self.kernel {
            options = options.kernel(name);
        }
        for list in &self.allow_unknown_intrinsics {
            // Only an empty list allows all: a stray comma does not.
            for prefix in list.split(',').filter(|prefix| !prefix.is_empty() || list.is_empty()) {
                options = options.allow_unknown_intrinsics(prefix);
            }
        }
        if let Some(version) = &self.max_version {
            options = options.max_version(version)?;
        }
        if let Some(path) = &self.libclc {
            options = options.libclc(path);
        }
        if let Some(name) = &self.env {
            options = options.environment(name)?;
        }
        options.features(&self.features.join(","))?.extensions(&self.ext.join(","))
    }
}

#[derive(Args, Default)]
#[command(about = None, long_about = None)]
pub struct ReadFlags {
    /// Give text instead of bitcode, whatever the output's name
    #[arg(long, short = 'S')]
    pub text: bool,
    /// The release of LLVM that the IR is for, from 15 to 23 [default: 22]
    #[arg(long, value_name = "N")]
    pub llvm: Option<u32>,
    /// Give images, samplers and events as pointers, and not as target types
    #[arg(long)]
    pub handles_as_pointers: bool,
    /// Give IR for a GPU: nvptx64-nvidia-nvcl, nvptx64-nvidia-cuda or amdgcn-amd-amdhsa
    #[arg(long, value_name = "TRIPLE")]
    pub target: Option<String>,
    /// The target's processor, such as gfx1100: it answers HIP's questions about the processor
    #[arg(long, value_name = "NAME")]
    pub processor: Option<String>,
    /// Link what the IR uses of this module or archive, such as the target's libclc
    #[arg(long, value_name = "FILE")]
    pub library: Vec<PathBuf>,
    /// Keep only the named kernels and what they use
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub kernel: Vec<String>,
    /// Give SPIR's address spaces other numbers: FROM:TO,...
    #[arg(long, value_name = "LIST")]
    pub address_space_map: Vec<String>,
    /// Put all functions in this address space
    #[arg(long, value_name = "N")]
    pub function_address_space: Option<u32>,
    /// The vocabulary in which the IR calls builtins [default: spirv; with --target, what its libclc defines]
    #[arg(long, value_name = "VOCABULARY", value_parser = one_of(Builtins::NAMES))]
    pub builtins: Option<Builtins>,
    /// How builtins are mangled: with numbered or named address spaces, or not at all
    #[arg(long, value_name = "SCHEME", value_parser = one_of(Mangling::NAMES), default_value = "spir")]
    pub mangling: Mangling,
    /// Read builtin variables as __spirv_BuiltIn* globals instead of calls
    #[arg(long)]
    pub builtin_globals: bool,
    /// Set specialization constants: ID=VALUE or ID:TYPE:VALUE, apart by commas or spaces
    #[arg(long, value_name = "LIST")]
    pub spec_const: Vec<String>,
    /// Add kernel_arg_name metadata
    #[arg(long)]
    pub kernel_arg_names: bool,
    /// Restore the spelling of kernel arguments' types and qualifiers
    #[arg(long)]
    pub kernel_arg_types: bool,
    /// Put functions whose address is taken in an address space of their own
    #[arg(long)]
    pub function_pointer_address_space: bool,
    /// The most threads to use; 0 chooses by the machine
    #[arg(long, short = 'j', value_name = "N", default_value_t)]
    pub threads: usize,
    /// Stop after index, build, a pass or downgrade, and give the module as text
    #[arg(long, value_name = "PHASE")]
    pub print_after: Option<String>,
    /// Run no other pass than the one that --print-after names
    #[arg(long, requires = "print_after")]
    pub only: bool,
}

impl ReadFlags {
    /// Translates the module, with the libraries that the flags name.
    pub fn read(&self, module: &[u8], options: &ReadOptions) -> Result<Translation> {
        let files = read_libraries(&self.library)?;
        let libraries: Vec<_> = files.iter().map(|(name, content)| Input::library(name, content)).collect();
        crate::read_with_libraries(module, &libraries, options)
    }

    pub fn options(&self) -> Result<ReadOptions> {
        let mut options = ReadOptions::new()
            .text(self.text)
            .handles_as_pointers(self.handles_as_pointers)
            .mangling(self.mangling)
            .builtin_globals(self.builtin_globals)
            .kernel_argument_names(self.kernel_arg_names)
            .kernel_argument_type_strings(self.kernel_arg_types)
            .function_pointer_address_space(self.function_pointer_address_space)
            .threads(self.threads);
        if let Some(name) = &self.print_after {
            options.reader.print_after = Some(match phase_named(spivot_reader::Phase::all(), name)? {
                spivot_reader::Phase::Passes(selection) if self.only => spivot_reader::Phase::Passes(alone(selection)),
                phase => phase,
            });
        }
        if let Some(builtins) = self.builtins {
            options = options.builtins(builtins);
        }
        for name in &self.kernel {
            options = options.kernel(name);
        }
        if let Some(triple) = &self.target {
            options = options.target(triple)?;
        }
        if let Some(name) = &self.processor {
            options = options.processor(name);
        }
        if let Some(number) = self.function_address_space {
            options = options.function_address_space(number)?;
        }
        if let Some(release) = self.llvm {
            options = options.llvm(release)?;
        }
        options.address_space_map(&self.address_space_map.join(","))?.spec_constants(&self.spec_const.join(","))
    }
}
