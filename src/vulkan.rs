//! The way to a Vulkan module. It leads through an OpenCL module, in which the writer has legalised all that LLVM has
//! and SPIR-V lacks, and given each builtin one spelling.

use std::path::PathBuf;

use spivot_common::Log;
use spivot_common::consumer::Target;
use spivot_common::consumer::vulkan::Vulkan;
use spivot_llvm::bitcode::is_bitcode;
use spivot_llvm::loading::Detail;
use spivot_passes::for_vulkan::{Libclc, Settings, before_opencl};
use spivot_writer::{Options, Phase};

use crate::input::LlvmIr;
use crate::{Error, ErrorKind, Input, Result, WriteOptions, program};

/// The extensions whose instructions the passes for Vulkan take, or whose hints they use.
const EXTENSIONS: &str = "+SPV_EXT_shader_atomic_float_add,+SPV_KHR_bit_instructions,+SPV_KHR_integer_dot_product,\
    +SPV_KHR_uniform_group_instructions,+SPV_KHR_subgroup_rotate,+SPV_KHR_shader_clock,+SPV_KHR_float_controls2,\
    +SPV_INTEL_subgroups,+SPV_INTEL_split_barrier,+SPV_EXT_relaxed_printf_string_address_space";

const LIBCLC: &str = "nvptx64--.bc";
/// The folders in which distributions install libclc.
const LIBCLC_FOLDERS: [&str; 4] = ["/usr/lib/clc", "/usr/lib64/clc", "/usr/share/clc", "/usr/local/share/clc"];

pub fn write(inputs: &[Input], options: &WriteOptions, device: Vulkan, log: &mut Log) -> Result<Vec<u8>> {
    let mut inputs = inputs.to_vec();
    let libclc = match inputs.iter().position(is_libclc).map(|position| inputs.remove(position)) {
        Some(given) => Libclc::Given { name: given.name, bytes: given.bytes.to_vec() },
        None => Libclc::Files(options.libclc.clone().map_or_else(installed_libclc, |path| vec![path])),
    };
    let settings = Settings { device, libclc, threads: options.writer.threads };
    let mut target = Target::default();
    target.apply_extension_list(EXTENSIONS)?;
    let for_opencl = Options {
        target,
        whole_program: true,
        keep_hints: true,
        kernel_argument_type_strings: true,
        preserve_auxdata: false,
        unknown_intrinsic_prefixes: Vec::new(),
        leak_memory: false,
        ..options.writer.clone()
    };
    let for_lifting = spivot_reader::Options { kernel_argument_type_strings: true, ..options.for_lifting() };
    let mut program = program::load(&inputs, &options.for_linking(), &for_lifting, log)?;
    let locate = |error| program.origins.locate(error);
    before_opencl(&mut program.module, &options.kernels).map_err(locate)?;
    let opencl = spivot_writer::write(program.module, &for_opencl, log).map_err(beyond_vulkan).map_err(locate)?;
    if options.writer.print_after.is_some_and(|phase| !matches!(phase, Phase::Vulkan(_))) {
        return Ok(opencl);
    }
    let module = log.time("lift", |warnings| spivot_reader::lift(&opencl, &for_lifting, warnings))?;
    spivot_writer::write_for_vulkan(module, &settings, options.writer.print_after, log).map_err(locate)
}

/// Tells whether an input is a library for NVIDIA's GPUs. It is linked late, and only for its math.
fn is_libclc(input: &Input) -> bool {
    let is_for_nvidia = |ir: LlvmIr| ir.open(Detail::Meaning).is_ok_and(|it| it.module().triple.starts_with("nvptx64"));
    input.is_library && is_bitcode(input.bytes) && LlvmIr::of(input.bytes).is_ok_and(is_for_nvidia)
}

/// The release archive has one beside the program's folder.
fn installed_libclc() -> Vec<PathBuf> {
    let own = std::env::current_exe().ok().and_then(|program| Some(program.parent()?.parent()?.join("share/spivot")));
    own.into_iter().chain(LIBCLC_FOLDERS.map(PathBuf::from)).map(|folder| folder.join(LIBCLC)).collect()
}

/// No flag would help with an extension that the OpenCL module needs.
fn beyond_vulkan(error: Error) -> Error {
    if error.kind() != ErrorKind::NotEnabled {
        return error;
    }
    Error::unsupported(format!("{}, which Vulkan lacks", error.message()))
        .at(error.location())
        .with_help("choose the kernels that do without it, with --kernel NAME")
}
