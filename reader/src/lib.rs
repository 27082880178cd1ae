//! SPIR-V to LLVM IR.
//!
//! One pass indexes the words. Then come the declarations, and then the bodies. The folders stand in layers, and each
//! imports only those before it: `layout`, `module`, `function`, `builtins`, `instructions`, `debug`, `declarations`
//! and `bodies`. The passes of [`for_gpu`] then work on the finished IR, if the options name a GPU, kernels or address
//! spaces.
//!
//! The builder checks types, and `bodies` the shape of functions. So the verifier runs only for modules with parts that
//! neither can judge: see `ModuleReader::request_verifier`.

mod bodies;
mod builtins;
mod debug;
mod declarations;
mod function;
mod instructions;
mod layout;
mod module;
mod options;

pub use options::{Builtins, Mangling, Options, Phase};
use spivot_common::conventions::space;
use spivot_common::spirv::binary::Binary;
use spivot_common::{Error, ErrorKind, Format, Log, Result, Warning};
use spivot_llvm::builder::Builder;
use spivot_llvm::ir::{Linkage, Module};
use spivot_llvm::verify::{Typing, Verified};
use spivot_llvm::{Release, bitcode, downgrade, print};

use crate::bodies::Worker;
use crate::debug::DebugReader;
use crate::layout::Layout;
use crate::module::ModuleState;
use spivot_passes::{Selection, for_gpu, from_spirv, link};

/// Translates a SPIR-V module in either byte order, and links what it needs of the libraries.
pub fn read(input: &[u8], libraries: Vec<link::Input>, options: &Options, log: &mut Log) -> Result<Vec<u8>> {
    let binary = log.time("load", |_| Binary::open(input))?;
    let layout = log.time("index", |_| Layout::new(&binary))?;
    if options.print_after == Some(Phase::Index) {
        return Ok(layout.to_string().into_bytes());
    }
    let Built { mut module, needs_verifier, has_stand_ins } =
        log.time("build", |warnings| build(&layout, options, warnings))?;
    drop(layout);
    let selection = match options.print_after {
        Some(Phase::Build) => return Ok(print::print(&module, Release::CURRENT).into_bytes()),
        Some(Phase::Passes(selection)) => selection,
        _ => Selection::All,
    };
    let settings = options.for_passes();
    if needs_verifier {
        log.time("verify", |warnings| verify(&mut module, Typing::Trusted, options).map(|it| warnings.extend(it)))?;
    } else if cfg!(debug_assertions) {
        let internal = |message: &str| Error::new(ErrorKind::Internal, message);
        if let Some(warning) =
            verify(&mut module, Typing::Checked, options).map_err(|error| internal(error.message()))?
        {
            return Err(internal(warning.message()));
        }
    }
    if has_stand_ins {
        module = log.time("repair", |_| from_spirv::repair(module, selection, options.threads))?;
    }
    if settings.change_anything() && !from_spirv::pass_names().any(|name| selection == Selection::Through(name)) {
        module = log.time("retarget", |_| for_gpu::retarget(module, &settings, selection, options.threads))?;
    }
    if selection != Selection::All {
        return Ok(print::print(&module, Release::CURRENT).into_bytes());
    }
    if !libraries.is_empty() {
        module = log.time("link", |warnings| with_libraries(module, libraries, options, warnings))?;
    }
    log.time("downgrade", |_| downgrade(&mut module, options.release, options.handles_as_pointers))?;
    let is_text = options.format == Format::Text || options.print_after == Some(Phase::Downgrade);
    let bytes = log.time("serialize", |_| match is_text {
        true => print::print(&module, options.release).into_bytes(),
        false => bitcode::write::encode(&module, options.release, options.threads),
    });
    if options.leak_memory {
        std::mem::forget(module);
    }
    Ok(bytes)
}

/// Gives the IR of a SPIR-V module, for the writer. The verifier has not run on it.
pub fn lift(input: &[u8], options: &Options, warnings: &mut Vec<Warning>) -> Result<Module> {
    let binary = Binary::open(input)?;
    let Built { mut module, has_stand_ins, .. } = build(&Layout::new(&binary)?, options, warnings)?;
    if has_stand_ins {
        warnings.extend(verify(&mut module, Typing::Trusted, options)?);
        module = from_spirv::repair(module, Selection::All, options.threads)?;
    }
    // SPIR-V does not say whether a variable is exported for other modules or for the host.
    for variable in module.variables.items_mut() {
        let is_exported = variable.linkage == Linkage::External && variable.initializer.is_some();
        variable.is_externally_initialized |= is_exported && !variable.is_constant && variable.space != space::LOCAL;
    }
    Ok(module)
}

fn with_libraries(
    module: Module,
    mut inputs: Vec<link::Input>,
    options: &Options,
    warnings: &mut Vec<Warning>,
) -> Result<Module> {
    let source = link::Source::Module(Box::new(module));
    inputs.insert(0, link::Input { name: "the module".to_owned(), source, is_library: false });
    let linking = link::Options { threads: options.threads, ..link::Options::default() };
    let mut module = link::link(inputs, &linking, warnings)?.module;
    warnings.extend(verify(&mut module, Typing::Trusted, options)?);
    Ok(module)
}

struct Built {
    module: Module,
    needs_verifier: bool,
    has_stand_ins: bool,
}

fn build<'a>(layout: &'a Layout<'a>, options: &'a Options, warnings: &mut Vec<Warning>) -> Result<Built> {
    let mut worker = Worker { builder: Builder::default(), state: ModuleState::new(layout), debug: None };
    worker.reader(layout, options).declare_all()?;
    worker.debug = DebugReader::new(&worker.reader(layout, options));
    worker.translate_bodies(layout, options)?;
    worker.reader(layout, options).finish()?;
    if let Some(debug) = &worker.debug {
        debug.finish(&worker.builder);
    }
    debug::restore_auxdata(&mut worker.reader(layout, options))?;
    warnings.append(&mut worker.state.warnings);
    let ModuleState { needs_verifier, has_stand_ins, .. } = worker.state;
    Ok(Built { module: worker.builder.finish(), needs_verifier, has_stand_ins })
}

fn verify(module: &mut Module, typing: Typing, options: &Options) -> Result<Option<Warning>> {
    let verified = spivot_llvm::verify::verify(module, typing, options.threads);
    Ok(match verified.map_err(|error| bitcode::read::Producer::default().explain(error))? {
        Verified::Whole => None,
        Verified::BrokenDebugInfo(report) => {
            module.strip_debug_info();
            Some(Warning::new(format!("the debug information is invalid and was dropped: {report}")))
        }
    })
}
