//! Rewrites what SPIR-V has no word for into what it has, and refuses what cannot be rewritten.

mod aborts;
mod allocas;
mod buffers;
mod c_library;
mod class_tables;
mod constructors;
mod declarations;
mod default_space;
mod exports;
mod expressible;
mod freeze;
mod handles;
mod host;
mod indirect_calls;
mod kernel_arguments;
mod lane_atomics;
mod loop_bounds;
mod names;
mod narrow_atomics;
mod pointer_widths;
mod printf_formats;
mod recursion;
mod settings;
mod small_floats;
mod spaces;
mod spirv_intrinsics;
mod subnormals;
mod traps;
mod unresolved;
mod variadics;

use std::sync::Arc;

use spivot_common::consumer::Target;
use spivot_common::{Error, Result, Warning};
use spivot_llvm::ir::Module;

pub use self::default_space::DefaultSpace;
use self::settings::Settings;
pub use self::unresolved::undefined_names;
use crate::manager::{self, Pass, Selection, Survey, Unit};
use crate::simplify::apply_default_flags;

/// Calls become direct early, since the later passes change the signatures of callees.
const PASSES: &[Pass<Settings>] = &[
    Pass { name: "host", run: host::run },
    Pass { name: "expressible", run: expressible::run },
    Pass { name: "default-flags", run: apply_default_flags },
    Pass { name: "subnormals", run: subnormals::run },
    Pass { name: "c-library", run: c_library::run },
    Pass { name: "spirv-intrinsics", run: spirv_intrinsics::run },
    Pass { name: "small-floats", run: small_floats::run },
    Pass { name: "class-tables", run: class_tables::run },
    Pass { name: "exports", run: exports::run },
    Pass { name: "weak-references", run: unresolved::clear_weak_references },
    Pass { name: "forwarded-arguments", run: variadics::check_forwarding },
    Pass { name: "indirect-calls", run: indirect_calls::run },
    Pass { name: "unresolved", run: unresolved::run },
    Pass { name: "recursion", run: recursion::run },
    Pass { name: "constructors", run: constructors::run },
    Pass { name: "variadics", run: variadics::run },
    Pass { name: "kernel-arguments", run: kernel_arguments::run },
    Pass { name: "printf-formats", run: printf_formats::run },
    Pass { name: "aborts", run: aborts::run },
    Pass { name: "traps", run: traps::run },
    Pass { name: "allocas", run: allocas::run },
    Pass { name: "lane-atomics", run: lane_atomics::run },
    Pass { name: "narrow-atomics", run: narrow_atomics::run },
    Pass { name: "freeze", run: freeze::run },
    Pass { name: "loop-bounds", run: loop_bounds::run },
    Pass { name: "handles", run: handles::run },
    Pass { name: "buffers", run: buffers::run },
    Pass { name: "address-spaces", run: spaces::run },
    Pass { name: "names", run: names::run },
];

pub fn pass_names() -> impl Iterator<Item = &'static str> {
    PASSES.iter().map(|pass| pass.name)
}

pub struct Options<'a> {
    pub target: &'a Target,
    pub whole_program: bool,
    /// Whether hints may raise the module's version.
    pub keep_hints: bool,
    /// The most threads to use; 0 stands for all cores.
    pub threads: usize,
    pub selection: Selection,
}

/// A module that lowering can take, with the facts that it needs.
pub struct Prepared {
    pub module: Module,
    pub survey: Arc<Survey>,
    pub default_space: DefaultSpace,
    /// Refusals for features that the environment lacks. With any, the module serves only to find the others.
    pub missing: Vec<Error>,
}

/// The module must be verified.
pub fn prepare(module: Module, options: &Options, warnings: &mut Vec<Warning>) -> Result<Prepared> {
    let settings = Settings::new(&module, options.target, options.whole_program, options.keep_hints);
    let mut unit = Unit::new(module, options.threads);
    manager::run(&mut unit, PASSES, &settings, options.selection)?;
    warnings.append(&mut unit.warnings);
    let survey = unit.survey();
    let default_space = DefaultSpace::of(unit.module(), &survey);
    let missing = std::mem::take(&mut unit.missing);
    Ok(Prepared { module: unit.into_module(), survey, default_space, missing })
}
