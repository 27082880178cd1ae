//! The command line of Khronos's `llvm-spirv`, which follows LLVM's conventions.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use clap::builder::BoolishValueParser;
use clap::{Arg, ArgAction, Parser};
use spivot::flags::{ReadFlags, WriteFlags, one_of};
use spivot::{Builtins, Contraction, DebugInfo};
use spivot_common::consumer::{Extension, Target, needs_extension};
use spivot_common::spirv::Version;

use super::report::{self, Failure};
use super::translate::Job;
use super::{files, info, release, response_files};

/// Flags that tune passes which spivot does not have. They change no module's meaning.
const WITHOUT_EFFECT: &[&str] = &[
    "spirv-lower-const-expr",
    "spirv-mem2reg",
    "spirv-erase-cl-md",
    "spirv-expand-step",
    "spirv-verify-regularize-passes",
    "spirv-debug",
    "spirv-use-llvm-backend-target",
    "opaque-pointers",
    "color",
];

const PRIVATE_TEXT: &str =
    "that text format is private to Khronos's translator; --spirv-tools-dis gives SPIR-V assembly";

/// Flags that are refused, each with what to do instead. A name that ends in a dash stands for all that start so.
const UNSUPPORTED: &[(&str, &str)] = &[
    ("spirv-text", PRIVATE_TEXT),
    ("to-text", PRIVATE_TEXT),
    ("to-binary", PRIVATE_TEXT),
    ("s", "spivot never changes the IR, so it has no regularised form to show"),
    ("fnvar-", "specialize function variants with Khronos's translator first"),
];

/// How spivot's own messages spell a flag, and how this command line does.
const SPELLINGS: report::Spellings = &[
    ("--ext=", "--spirv-ext="),
    ("--max-version ", "--spirv-max-version="),
    ("--allow-unknown-intrinsics", "--spirv-allow-unknown-intrinsics"),
    ("--debug-info=nonsemantic", "--spirv-debug-info-version=nonsemantic"),
];

const TARGET_ENVS: &[(&str, Builtins)] =
    &[("CL1.2", Builtins::OpenCl12), ("CL2.0", Builtins::OpenCl20), ("SPV-IR", Builtins::Spirv)];
const CONTRACTIONS: &[(&str, Contraction)] =
    &[("on", Contraction::On), ("off", Contraction::Off), ("fast", Contraction::Fast)];
const DEBUG_FORMATS: &[(&str, DebugInfo)] = &[
    ("legacy", DebugInfo::OpenCl100),
    ("ocl-100", DebugInfo::OpenCl100),
    ("nonsemantic-shader-100", DebugInfo::NonSemanticShader100),
    ("nonsemantic-shader-200", DebugInfo::NonSemanticShader200),
];

/// Translates LLVM IR to SPIR-V and back, with the command line of Khronos's translator.
///
/// Flags take one dash or two. A switch may have a value: --spirv-preserve-auxdata=false.
/// An argument @FILE stands for the arguments in that file.
#[derive(Parser, Default)]
#[command(name = "llvm-spirv", args_override_self = true, mut_args = llvm_switch)]
#[command(args = WITHOUT_EFFECT.iter().map(|name| llvm_switch(Arg::new(name).long(name).action(ArgAction::SetTrue).hide(true))))]
pub struct Flags {
    /// The input file, or - for standard input. Several are linked into one SPIR-V module
    #[arg(value_name = "INPUT", default_value = "-")]
    inputs: Vec<PathBuf>,
    /// The output file [default: the input's, ending in .spv or .bc; standard output for standard input]
    #[arg(short, alias = "o", value_name = "FILE", allow_hyphen_values = true)]
    output: Option<PathBuf>,
    /// Translate SPIR-V to LLVM bitcode
    #[arg(short, alias = "r")]
    reverse: bool,
    /// Allow or rule out extensions: +SPV_A,-SPV_B,+all,-all
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    spirv_ext: Vec<String>,
    /// The highest SPIR-V version to write, or to accept
    #[arg(long, value_name = "VERSION")]
    spirv_max_version: Option<String>,
    /// Link what the program uses of this module or archive
    #[arg(long, value_name = "FILE")]
    library: Vec<PathBuf>,
    /// Nothing will be linked later: keep only kernels and what the host may reach
    #[arg(long)]
    whole_program: bool,
    /// Keep only the named kernels; implies --whole-program
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    kernel: Vec<String>,
    /// Write for an OpenCL environment: opencl1.2, opencl2.0 to opencl2.2, opencl3.0 or opencl3.1
    #[arg(long, value_name = "ENV")]
    env: Option<String>,
    /// Add or remove optional features of the environment: +cl_khr_fp16,-cl_khr_fp64
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    features: Vec<String>,
    /// Import intrinsics that have no translation: all, or those with a listed prefix
    #[arg(long, value_name = "PREFIX,...", num_args = 0..=1, require_equals = true, default_missing_value = "")]
    spirv_allow_unknown_intrinsics: Vec<String>,
    /// The format of debug information; legacy gives ocl-100
    #[arg(long, value_name = "FORMAT", value_parser = one_of(DEBUG_FORMATS), default_value = "ocl-100")]
    spirv_debug_info_version: DebugInfo,
    /// Keep DWARF operations that the format of debug information does not list
    #[arg(long)]
    spirv_allow_extra_diexpressions: bool,
    /// Carry function attributes and metadata in non-semantic instructions
    #[arg(long)]
    spirv_preserve_auxdata: bool,
    /// Whether a driver may fuse floating-point operations
    #[arg(long, value_name = "MODE", value_parser = one_of(CONTRACTIONS), default_value = "on")]
    spirv_fp_contract: Contraction,
    /// With none, write llvm.fmuladd as a multiplication and an addition
    #[arg(long, value_name = "SET", value_parser = ["none", "OpenCL.std"])]
    spirv_ext_inst: Option<String>,
    /// Write llvm.fmuladd as OpenCL's mad
    #[arg(long, default_value = "true")]
    spirv_replace_fmuladd_with_ocl_mad: bool,
    /// Keep, or restore, the spelling of kernel arguments' types and qualifiers
    #[arg(long)]
    preserve_ocl_kernel_arg_type_metadata_through_string: bool,
    /// The release of LLVM that the bitcode is for [default: SPIVOT_LLVM, the N of llvm-spirv-N, or 22]
    #[arg(long, value_name = "N")]
    llvm: Option<u32>,
    /// The vocabulary in which the IR calls builtins
    #[arg(long, value_name = "ENV", value_parser = one_of(TARGET_ENVS), default_value = "CL1.2")]
    spirv_target_env: Builtins,
    /// How the IR reads builtin variables
    #[arg(long, value_name = "FORMAT", value_parser = ["function", "global"], default_value = "function")]
    spirv_builtin_format: String,
    /// Add kernel_arg_name metadata
    #[arg(long)]
    spirv_gen_kernel_arg_name_md: bool,
    /// Put functions whose address is taken in an address space of their own
    #[arg(long)]
    spirv_emit_function_ptr_addr_space: bool,
    /// Give SPIR's address spaces other numbers: FROM:TO,...
    #[arg(long, value_name = "LIST")]
    spirv_addrspace_map: Vec<String>,
    /// Put all functions in this address space
    #[arg(long, value_name = "N")]
    spirv_function_program_addrspace: Option<u32>,
    /// Set specialization constants: "ID:TYPE:VALUE ..."
    #[arg(long, value_name = "LIST")]
    spec_const: Vec<String>,
    /// List the specialization constants of a SPIR-V module
    #[arg(long)]
    spec_const_info: bool,
    /// List the version, capabilities and extensions of a SPIR-V module
    #[arg(long)]
    spirv_print_report: bool,
    /// What to do on an error. Each value prints it and exits with status 1
    #[arg(long, value_name = "MODE", value_parser = ["abort", "exit", "ignore"])]
    spirv_error_handling: Option<String>,
    /// Write SPIR-V assembly instead of a binary module
    #[arg(long)]
    spirv_tools_dis: bool,
    /// The most threads to use; 0 chooses by the machine
    #[arg(long, value_name = "N", default_value_t)]
    threads: usize,
    /// Print how long each phase took
    #[arg(long, alias = "time-passes")]
    time: bool,
    /// Print no warnings
    #[arg(short = 'w', long)]
    no_warnings: bool,
    /// Print the version, and the release of LLVM that the bitcode is for
    #[arg(long, short = 'V')]
    version: bool,
}

/// Lets a switch take `=true` or `=false`, as LLVM's do.
fn llvm_switch(arg: Arg) -> Arg {
    if !matches!(arg.get_action(), ArgAction::SetTrue) {
        return arg;
    }
    let arg = if arg.get_default_values().is_empty() { arg.default_value("false") } else { arg };
    let arg = arg.action(ArgAction::Set).value_parser(BoolishValueParser::new()).value_name("BOOL").required(false);
    arg.num_args(0..=1).require_equals(true).default_missing_value("true").hide_possible_values(true)
}

/// Whether a program's path ends in `llvm-spirv` or `llvm-spirv-NN`, perhaps after a vendor's prefix.
pub fn is_named_so(program: &OsStr) -> bool {
    Path::new(program).file_name().is_some_and(|name| name.to_string_lossy().contains("llvm-spirv"))
}

/// `named_release` is the number in the program's name.
pub fn run(named_release: Option<u32>, args: &[OsString]) -> Result<(), Failure> {
    let args = with_two_dashes(&response_files::expanded(args)?)?;
    let Some(flags) = Flags::usual(&args[1..]).map_or_else(|| super::parse(args), |it| Ok(Some(it)))? else {
        return Ok(());
    };
    flags.run(named_release).map_err(|Failure(text)| Failure(report::respell(text, SPELLINGS)))
}

/// The arguments as clap wants them: after a program's name, and with two dashes before each long flag.
fn with_two_dashes(args: &[OsString]) -> Result<Vec<OsString>, Failure> {
    let mut result = vec![OsString::from("llvm-spirv")];
    let mut args = args.iter();
    while let Some(arg) = args.next() {
        let text = arg.to_string_lossy();
        let name = text.trim_start_matches('-').split('=').next().unwrap_or_default();
        if text == "--" {
            result.extend([arg].into_iter().chain(args.by_ref()).cloned());
        } else if !text.starts_with('-') || name.is_empty() {
            result.push(arg.clone());
        } else {
            let stands_for = |known: &str| known == name || (known.ends_with('-') && name.starts_with(known));
            if let Some((_, instead)) = UNSUPPORTED.iter().find(|(known, _)| stands_for(known)) {
                return Err(Failure::new(format_args!("spivot does not support `{text}`")).with_help(instead));
            }
            let mut flag = OsString::from(if text.starts_with("--") || name.len() == 1 { "" } else { "-" });
            flag.push(arg);
            result.push(flag);
            // The value of these may itself start with a dash.
            if !text.contains('=') && ["o", "spirv-ext", "features"].contains(&name) {
                result.extend(args.next().cloned());
            }
        }
    }
    Ok(result)
}

impl Flags {
    /// Parses the few flags that compilers' drivers pass, and gives `None` for any other command line. Setting clap up
    /// would take a twentieth of a typical run.
    fn usual(args: &[OsString]) -> Option<Self> {
        let mut flags = Self {
            spirv_debug_info_version: DebugInfo::OpenCl100,
            spirv_target_env: Builtins::OpenCl12,
            spirv_replace_fmuladd_with_ocl_mad: true,
            ..Self::default()
        };
        let mut args = args.iter();
        while let Some(arg) = args.next() {
            let text = arg.to_str().filter(|text| !text.is_empty())?;
            match text.split_once('=').unwrap_or((text, "")) {
                _ if !text.starts_with('-') || text == "-" => flags.inputs.push(arg.into()),
                _ if text == "-r" => flags.reverse = true,
                _ if text == "-o" => {
                    flags.output = Some(args.next().filter(|it| !it.is_empty() && *it != "--")?.into())
                }
                (_, "") => return None,
                ("--spirv-ext", list) => flags.spirv_ext.push(list.to_owned()),
                ("--spirv-max-version", version) => flags.spirv_max_version = Some(version.to_owned()),
                ("--spirv-target-env", name) => flags.spirv_target_env = TARGET_ENVS.iter().find(|it| it.0 == name)?.1,
                _ => return None,
            }
        }
        (!flags.inputs.is_empty()).then_some(flags)
    }

    fn run(self, named_release: Option<u32>) -> Result<(), Failure> {
        let release = || release::chosen(self.llvm, named_release);
        if self.version {
            // Build scripts look for LLVM's own line.
            files::print(&format!(
                "llvm-spirv (spivot {})\n  LLVM version {}.1\n",
                env!("CARGO_PKG_VERSION"),
                release()?.unwrap_or(spivot_llvm::Release::CURRENT.0)
            ))
        } else if self.spec_const_info {
            info::print(self.only_input()?, info::as_khronos_spec_constants)
        } else if self.spirv_print_report {
            info::print(self.only_input()?, info::as_khronos_report)
        } else if self.reverse {
            self.job()?.read(self.only_input()?, &self.read_flags(release()?), |module| self.check_restrictions(module))
        } else {
            self.job()?.write(&self.inputs, &self.write_flags(), self.spirv_tools_dis)
        }
    }

    fn only_input(&self) -> Result<&Path, Failure> {
        match &self.inputs[..] {
            [only] => Ok(only),
            _ => Err(Failure::new("only a translation to SPIR-V takes several inputs")),
        }
    }

    /// When reading, every extension and version is allowed until a flag rules it out.
    fn check_restrictions(&self, module: &[u8]) -> spivot::Result<()> {
        if self.spirv_ext.is_empty() && self.spirv_max_version.is_none() {
            return Ok(());
        }
        let mut target = Target::default();
        target.apply_extension_list(&format!("+all,+SPV_KHR_untyped_pointers,{}", self.spirv_ext.join(",")))?;
        let info = spivot::declarations(module)?;
        let version: Version = info.version.parse()?;
        if self.spirv_max_version.as_deref().map_or(Ok(Version::LATEST), str::parse)? < version {
            return Err(target.needs_version("the module", version));
        }
        let mut extensions = info.extensions.iter().filter_map(|name| Extension::from_name(name));
        extensions.find(|&it| !target.allows(it)).map_or(Ok(()), |it| Err(needs_extension("the module", it)))
    }

    fn job(&self) -> Result<Job, Failure> {
        let extension = if self.reverse { "bc" } else { "spv" };
        let output = match (&self.output, &self.inputs[..]) {
            (Some(output), _) => output.clone(),
            (None, [input]) if report::is_standard(input) => input.clone(),
            (None, [input]) if input.extension().is_some_and(|own| own == extension) => {
                let failure = Failure::new(format_args!("the output would overwrite the input, `{}`", input.display()));
                return Err(failure.with_help("name the output with -o; SPIR-V input needs -r, and LLVM IR does not"));
            }
            (None, [input]) => input.with_extension(extension),
            (None, _) => {
                return Err(Failure::new("several inputs give the output no name").with_help("name it with -o"));
            }
        };
        Ok(Job { output, time: self.time, no_warnings: self.no_warnings, spellings: SPELLINGS })
    }

    fn write_flags(&self) -> WriteFlags {
        WriteFlags {
            library: self.library.clone(),
            whole_program: self.whole_program,
            kernel: self.kernel.clone(),
            ext: self.spirv_ext.clone(),
            max_version: self.spirv_max_version.clone(),
            env: self.env.clone(),
            features: self.features.clone(),
            keep_hints: true,
            allow_unknown_intrinsics: self.spirv_allow_unknown_intrinsics.clone(),
            debug_info: self.spirv_debug_info_version,
            allow_extra_diexpressions: self.spirv_allow_extra_diexpressions,
            preserve_auxdata: self.spirv_preserve_auxdata,
            fp_contract: self.spirv_fp_contract,
            split_fmuladd: self
                .spirv_ext_inst
                .as_ref()
                .map_or(!self.spirv_replace_fmuladd_with_ocl_mad, |set| set == "none"),
            kernel_arg_types: self.preserve_ocl_kernel_arg_type_metadata_through_string,
            threads: self.threads,
            ..WriteFlags::default()
        }
    }

    fn read_flags(&self, release: Option<u32>) -> ReadFlags {
        ReadFlags {
            llvm: release,
            library: self.library.clone(),
            kernel: self.kernel.clone(),
            // A driver that names its release links OpenCL C's builtins, which Khronos's translator gives pointers too.
            handles_as_pointers: release.is_some() && self.spirv_target_env != Builtins::Spirv,
            threads: self.threads,
            builtins: Some(self.spirv_target_env),
            address_space_map: self.spirv_addrspace_map.clone(),
            function_address_space: self.spirv_function_program_addrspace,
            builtin_globals: self.spirv_builtin_format == "global",
            spec_const: self.spec_const.clone(),
            kernel_arg_names: self.spirv_gen_kernel_arg_name_md,
            kernel_arg_types: self.preserve_ocl_kernel_arg_type_metadata_through_string,
            function_pointer_address_space: self.spirv_emit_function_ptr_addr_space,
            ..ReadFlags::default()
        }
    }
}
