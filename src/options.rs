//! The options of each direction.

use std::path::PathBuf;

use spivot_common::Format;
use spivot_common::consumer::vulkan::{self, Vulkan};
use spivot_common::consumer::{Environment, Feature, OpenCl, parse_features};
use spivot_common::conventions::space;
use spivot_common::spirv::Version;
use spivot_llvm::Release;
use spivot_passes::for_gpu::Gpu;
use spivot_passes::link;
use spivot_reader as reader;
use spivot_writer as writer;

use crate::spec_constants::{self, Override};
use crate::{Error, ErrorKind, Result};

/// A public enum that mirrors an internal one, with the name of each value on the command line.
macro_rules! choice {
    ($(#[$doc:meta])* $name:ident = $inner:ty { $($(#[$value_doc:meta])* $value:ident = $flag:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$value_doc])* $value,)*
        }

        impl $name {
            pub(crate) const NAMES: &[(&str, Self)] = &[$(($flag, Self::$value),)*];

            fn inner(self) -> $inner {
                match self {
                    $(Self::$value => <$inner>::$value,)*
                }
            }
        }
    };
}

choice! {
    /// The instruction set that carries debug information.
    DebugInfo = writer::DebugInfo {
        /// Drop debug information.
        None = "none",
        /// OpenCL.DebugInfo.100.
        #[default]
        OpenCl100 = "ocl-100",
        /// NonSemantic.Shader.DebugInfo.100.
        NonSemanticShader100 = "nonsemantic-shader-100",
        /// NonSemantic.Shader.DebugInfo.200.
        NonSemanticShader200 = "nonsemantic-shader-200",
    }
}

choice! {
    /// Whether a driver may fuse a kernel's floating-point operations.
    Contraction = writer::Contraction {
        /// Contraction is allowed unless the IR shows that the source ruled it out.
        #[default]
        On = "on",
        /// Contraction is never allowed.
        Off = "off",
        /// Always.
        Fast = "fast",
    }
}

choice! {
    /// The vocabulary in which the IR calls builtins.
    Builtins = reader::Builtins {
        /// SPIR-V friendly IR: `__spirv_AtomicIAdd`.
        #[default]
        Spirv = "spirv",
        /// OpenCL C 2.0: `atomic_fetch_add_explicit`.
        OpenCl20 = "cl2.0",
        /// OpenCL C 1.2: `atomic_add`.
        OpenCl12 = "cl1.2",
    }
}

choice! {
    /// How the names of builtins are mangled.
    Mangling = reader::Mangling {
        /// Address spaces have numbers: `_Z10atomic_addPU3AS1Vii`.
        #[default]
        Spir = "spir",
        /// Address spaces have names: `_Z10atomic_addPU8CLglobalVii`.
        Named = "named",
        /// Plain names, with a suffix only where overloads collide.
        None = "none",
    }
}

/// The options of [`write()`](crate::write). By default any SPIR-V version is allowed, and no extension.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct WriteOptions {
    pub(crate) writer: writer::Options,
    max_version: Option<Version>,
    opencl: Option<OpenCl>,
    features: Vec<(Feature, bool)>,
    vulkan: Option<Vulkan>,
    vulkan_features: Vec<(vulkan::Feature, bool)>,
    pub(crate) libclc: Option<PathBuf>,
    pub(crate) kernels: Vec<String>,
}

impl WriteOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Allows and rules out extensions, from left to right: `+all,-SPV_KHR_fma`. `+all` leaves out
    /// `SPV_KHR_untyped_pointers`, which would change every module.
    pub fn extensions(mut self, list: &str) -> Result<Self> {
        self.writer.target.apply_extension_list(list)?;
        Ok(self)
    }

    /// The highest SPIR-V version to use, such as `1.2`. A module gets the lowest that it needs.
    pub fn max_version(mut self, version: &str) -> Result<Self> {
        self.writer.target.max_version = *self.max_version.insert(version.parse()?);
        Ok(self)
    }

    /// Keeps the rules of an OpenCL environment: `opencl1.2`, `opencl2.0` to `opencl2.2`, `opencl3.0` or `opencl3.1`.
    /// The module is adapted where its meaning stays, and refused elsewhere.
    ///
    /// `vulkan1.2` to `vulkan1.4` give a Vulkan compute module of the whole program.
    pub fn environment(mut self, name: &str) -> Result<Self> {
        self.vulkan = Vulkan::named(name);
        self.opencl = if self.vulkan.is_some() { None } else { Some(name.parse()?) };
        Ok(self)
    }

    /// Adds and removes optional features of the [`Self::environment`], from left to right and by OpenCL's names:
    /// `+__opencl_c_generic_address_space,-cl_khr_fp64`. A device's own list of extensions will do. Vulkan's go by
    /// Vulkan's names: `-shaderFloat64`.
    pub fn features(mut self, list: &str) -> Result<Self> {
        for item in list.split(|letter: char| letter == ',' || letter.is_whitespace()) {
            if vulkan::is_vulkans(item) {
                self.vulkan_features.extend(vulkan::parse_feature(item)?);
            } else {
                self.features.extend(parse_features(item)?);
            }
        }
        Ok(self)
    }

    /// Names the file of libclc that a Vulkan module takes its precise math from, in place of the installed one. It is
    /// read only if a module needs it.
    pub fn libclc(mut self, path: impl Into<PathBuf>) -> Self {
        self.libclc = Some(path.into());
        self
    }

    /// Says that nothing will be linked later. Only kernels and what the host may reach stay, and a name that nothing
    /// defines is an error.
    pub fn whole_program(mut self, on: bool) -> Self {
        self.writer.whole_program = on;
        self
    }

    /// Keeps this kernel. Once a kernel is named, the inputs are a whole program, and all other kernels are left out.
    pub fn kernel(mut self, name: &str) -> Self {
        self.kernels.push(name.to_owned());
        self
    }

    /// Imports intrinsics that have no translation and start with `prefix`, instead of failing. `""` matches all.
    pub fn allow_unknown_intrinsics(mut self, prefix: &str) -> Self {
        self.writer.unknown_intrinsic_prefixes.push(prefix.to_owned());
        self
    }

    /// The format of debug information.
    pub fn debug_info(mut self, format: DebugInfo) -> Self {
        self.writer.debug_info = format.inner();
        self
    }

    /// Keeps DWARF operations that the format of debug information does not list.
    pub fn allow_extra_diexpressions(mut self, on: bool) -> Self {
        self.writer.allow_extra_diexpressions = on;
        self
    }

    /// Carries function attributes and metadata in non-semantic instructions.
    pub fn preserve_auxdata(mut self, on: bool) -> Self {
        self.writer.preserve_auxdata = on;
        self
    }

    /// Whether a driver may fuse floating-point operations.
    pub fn contraction(mut self, contraction: Contraction) -> Self {
        self.writer.contraction = contraction.inner();
        self
    }

    /// Lets hints such as `nsw` raise the module's version, up to [`Self::max_version`], instead of dropping them.
    pub fn keep_hints(mut self, on: bool) -> Self {
        self.writer.keep_hints = on;
        self
    }

    /// Writes `llvm.fmuladd` as a multiplication and an addition, instead of OpenCL's `mad`.
    pub fn split_fmuladd(mut self, on: bool) -> Self {
        self.writer.split_fmuladd = on;
        self
    }

    /// Keeps the source's spelling of kernel arguments' types and qualifiers, in `OpString`s.
    pub fn kernel_argument_type_strings(mut self, on: bool) -> Self {
        self.writer.kernel_argument_type_strings = on;
        self
    }

    /// The most threads to use; 0, the default, chooses by the machine. The output is the same for any number.
    pub fn threads(mut self, count: usize) -> Self {
        self.writer.threads = count;
        self
    }

    /// Skips freeing memory, for a process that is about to exit.
    #[doc(hidden)]
    pub fn leak_memory(mut self) -> Self {
        self.writer.leak_memory = true;
        self
    }

    pub(crate) fn for_linking(&self) -> link::Options {
        let whole_program = self.writer.whole_program || !self.kernels.is_empty() || self.vulkan.is_some();
        link::Options { whole_program, kernels: self.kernels.clone(), threads: self.writer.threads }
    }

    /// Gives the options with which a SPIR-V input loses nothing that the writer could keep.
    pub(crate) fn for_lifting(&self) -> reader::Options {
        reader::Options {
            keeps_spec_constants: true,
            kernel_argument_names: true,
            kernel_argument_type_strings: self.writer.kernel_argument_type_strings,
            threads: self.writer.threads,
            ..reader::Options::default()
        }
    }

    /// Gives the Vulkan device that the module is for, if it is for one.
    pub(crate) fn vulkan_device(&self) -> Result<Option<Vulkan>> {
        let clash = |message: String| Err(Error::new(ErrorKind::InvalidOption, message));
        let Some(mut device) = self.vulkan else {
            let Some((feature, _)) = self.vulkan_features.first() else { return Ok(None) };
            return clash(format!("{} is a feature of Vulkan, and the environment is not Vulkan", feature.info().name));
        };
        if let Some((feature, _)) = self.features.first() {
            return clash(format!("{} is a feature of OpenCL, and the environment is {}", feature.name(), device.name));
        }
        if let Some(version) = self.max_version.filter(|&version| version < Version::V1_5) {
            return clash(format!("a module for {} has SPIR-V 1.5, and --max-version is {version}", device.name));
        }
        for &(feature, on) in &self.vulkan_features {
            device.set(feature, on);
        }
        Ok(Some(device))
    }

    /// The writer's options, with the environment applied, so that the order of the calls above does not matter.
    pub(crate) fn resolve(&self) -> Result<writer::Options> {
        let mut options = self.writer.clone();
        options.whole_program |= !self.kernels.is_empty();
        if let Some(opencl) = self.opencl {
            let mut environment = Environment::new(opencl);
            for &(feature, on) in &self.features {
                environment.set(feature, on);
            }
            options.target.enter(environment, self.max_version);
        } else if !self.features.is_empty() {
            return Err(Error::new(ErrorKind::InvalidOption, "features belong to an environment, and none is given")
                .with_help("pass --env too, such as --env opencl3.0"));
        }
        Ok(options)
    }
}

/// The options of [`read()`](crate::read). By default it gives LLVM 22 bitcode that calls `__spirv_*` builtins.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ReadOptions {
    pub(crate) reader: reader::Options,
    overrides: Vec<Override>,
}

impl ReadOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives LLVM IR as text instead of bitcode.
    pub fn text(mut self, on: bool) -> Self {
        self.reader.format = if on { Format::Text } else { Format::Bitcode };
        self
    }

    /// The release of LLVM that the IR is for, from 15 to 23.
    pub fn llvm(mut self, release: u32) -> Result<Self> {
        let (oldest, newest) = (Release::OLDEST_WRITTEN.0, Release::NEWEST.0);
        if !(oldest..=newest).contains(&release) {
            let message = format!("spivot gives IR for LLVM {oldest} to {newest}, and not for LLVM {release}");
            let help = format!("a later release loads what {newest} gives");
            let error = Error::new(ErrorKind::InvalidOption, message);
            return Err(if release > newest { error.with_help(help) } else { error });
        }
        self.reader.release = Release(release);
        Ok(self)
    }

    /// The most threads to use; 0, the default, chooses by the machine. The output is the same for any number.
    pub fn threads(mut self, count: usize) -> Self {
        self.reader.threads = count;
        self
    }

    /// Gives images, samplers, events and their kin as pointers, as a library of builtins for a CPU or a GPU takes
    /// them. By default they are target types from LLVM 17 on.
    pub fn handles_as_pointers(mut self, on: bool) -> Self {
        self.reader.handles_as_pointers = on;
        self
    }

    /// Gives IR for a GPU: `nvptx64-nvidia-nvcl`, `nvptx64-nvidia-cuda` or `amdgcn-amd-amdhsa`. Unless
    /// [`Self::builtins`] names a vocabulary, the IR then needs nothing but that target's libclc.
    pub fn target(mut self, triple: &str) -> Result<Self> {
        let known = Gpu::ALL;
        self.reader.target = Some(known.iter().find(|target| target.triple == triple).ok_or_else(|| {
            let triples: Vec<_> = known.iter().map(|target| target.triple).collect();
            Error::new(ErrorKind::InvalidOption, format!("unknown target `{triple}`"))
                .with_help(format!("the targets are {}", triples.join(", ")))
        })?);
        Ok(self)
    }

    /// Names the processor of the [`Self::target`], such as `gfx1100` or `sm_80`. Functions are marked for it, and
    /// HIP's questions about the processor are answered.
    pub fn processor(mut self, name: &str) -> Self {
        self.reader.processor = Some(name.to_owned());
        self
    }

    /// Keeps this kernel and what it uses. Once a kernel is named, all else is left out.
    pub fn kernel(mut self, name: &str) -> Self {
        self.reader.kernels.push(name.to_owned());
        self
    }

    /// Gives SPIR's address spaces other numbers, from a list such as `0:5,4:0`.
    pub fn address_space_map(mut self, list: &str) -> Result<Self> {
        for pair in list.split(',').filter(|pair| !pair.is_empty()) {
            let numbers = pair.split_once(':').and_then(|(from, to)| from.parse().ok().zip(to.parse().ok()));
            let (from, to) = numbers
                .filter(|&(from, _)| space::STORAGE_CLASSES.iter().any(|row| row.0 == from))
                .ok_or_else(|| {
                    Error::new(ErrorKind::InvalidOption, format!("`{pair}` maps no address space"))
                        .with_help("write FROM:TO, where FROM is one of SPIR's numbers, from 0 to 10")
                })?;
            self.reader.address_spaces.push((from, address_space(to)?));
        }
        Ok(self)
    }

    /// Puts all functions in this address space, which becomes the program's in the data layout.
    pub fn function_address_space(mut self, number: u32) -> Result<Self> {
        self.reader.function_space = Some(address_space(number)?);
        Ok(self)
    }

    /// The vocabulary in which the IR calls builtins.
    pub fn builtins(mut self, builtins: Builtins) -> Self {
        (self.reader.builtins, self.reader.has_chosen_builtins) = (builtins.inner(), true);
        self
    }

    /// How the names of builtins are mangled.
    pub fn mangling(mut self, mangling: Mangling) -> Self {
        self.reader.mangling = mangling.inner();
        self
    }

    /// Reads builtin variables as `__spirv_BuiltIn*` globals instead of calls.
    pub fn builtin_globals(mut self, on: bool) -> Self {
        self.reader.builtin_globals = on;
        self
    }

    /// Gives the specialization constant with this SpecId a value, as the bits of its type.
    pub fn spec_constant(mut self, id: u32, bits: u64) -> Self {
        self.overrides.push(Override::from_bits(id, bits));
        self
    }

    /// Gives specialization constants values, from a list such as `1=7 2=0.5 3:i64:0xff`. The last for an id wins.
    pub fn spec_constants(mut self, list: &str) -> Result<Self> {
        self.overrides.extend(spec_constants::parse(list)?);
        Ok(self)
    }

    /// Adds `kernel_arg_name` metadata to kernels.
    pub fn kernel_argument_names(mut self, on: bool) -> Self {
        self.reader.kernel_argument_names = on;
        self
    }

    /// Takes the spelling of kernel arguments' types from what [`WriteOptions::kernel_argument_type_strings`] kept.
    pub fn kernel_argument_type_strings(mut self, on: bool) -> Self {
        self.reader.kernel_argument_type_strings = on;
        self
    }

    /// Puts functions whose address is taken in an address space of their own.
    pub fn function_pointer_address_space(mut self, on: bool) -> Self {
        self.reader.function_pointer_address_space = on;
        self
    }

    /// Skips freeing memory, for a process that is about to exit.
    #[doc(hidden)]
    pub fn leak_memory(mut self) -> Self {
        self.reader.leak_memory = true;
        self
    }

    /// The reader's options, once the module has told the types of its specialization constants.
    pub(crate) fn resolve(&self, module: &[u8]) -> Result<reader::Options> {
        self.check_target()?;
        Ok(reader::Options { spec_constants: spec_constants::resolve(&self.overrides, module)?, ..self.reader.clone() })
    }

    fn check_target(&self) -> Result<()> {
        let reader = &self.reader;
        if reader.processor.is_some() && reader.target.is_none() {
            let error = Error::new(ErrorKind::InvalidOption, "a processor belongs to a target, and none is given");
            return Err(error.with_help("pass --target too"));
        }
        let Some(target) = reader.target else { return Ok(()) };
        let clash = |what: &str| Error::new(ErrorKind::InvalidOption, format!("{} has {what}", target.triple));
        if !reader.address_spaces.is_empty() || reader.function_space.is_some() {
            return Err(clash("address spaces of its own").with_help("name either a target or address spaces"));
        }
        if reader.builtin_globals || !reader.has_chosen_builtins && reader.mangling != reader::Mangling::Spir {
            let help = "leave out --builtin-globals; another --mangling needs --builtins too";
            return Err(clash("its own way to name builtins").with_help(help));
        }
        Ok(())
    }
}

fn address_space(number: u32) -> Result<u32> {
    let unknown = || Error::new(ErrorKind::InvalidOption, format!("LLVM has no address space {number}"));
    Some(number).filter(|&number| number < 1 << 24).ok_or_else(unknown)
}
