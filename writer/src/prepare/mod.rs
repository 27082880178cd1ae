//! Rewrites, from IR to IR, what SPIR-V has no word for into what it has. A [`Survey`] tells each pass whether it has
//! work, so a module pays only for the passes that it needs.

mod aborts;
mod addresses;
mod constructors;
mod freeze;
mod functions;
mod handles;
mod indirect_calls;
mod kernel_arguments;
mod origins;
mod outline;
mod printf_formats;
mod spaces;
mod target;
mod traps;
mod variables;
mod variadics;

use spivot_common::target::{Demand, Extension, Requirement};
use spivot_common::{Error, Result, Warning};
use spivot_llvm::build::Builder;
use spivot_llvm::ir::Module;

use crate::Options;
use crate::survey::Survey;

/// Gives the survey of the result. It may lack a few declarations that the last passes add, which compute with no floats.
pub fn prepare(module: &mut Module, options: &Options, warnings: &mut Vec<Warning>) -> Result<Survey> {
    module.types.pointer_bits = target::pointer_bits(module)?;
    target::check_expressible(module)?;
    variables::expose_to_host(module);
    let mut survey = Survey::on_threads(module, options.threads);
    // Calls become direct first, since the later passes change the signatures of callees.
    if indirect_calls::has_work(module, &survey, options) {
        survey = rewrite(module, |b| indirect_calls::rewrite(b, &survey))?;
    }
    let recursion = functions::recursion_warning(module, &survey);
    if let Some((environment, found)) = options.target.environment.zip(recursion.as_ref()) {
        let place = Error::unsupported("recursion").at(found.location());
        return Err(Demand { requirement: Requirement::RECURSION, place }.refusal(environment));
    }
    warnings.extend(recursion);
    if constructors::has_work(module) {
        survey = rewrite(module, constructors::rewrite)?;
    }
    if variadics::has_work(module, &survey) {
        survey = rewrite(module, |b| variadics::rewrite(b, &survey))?;
    }
    if !kernel_arguments::kernels_to_change(module, options).is_empty() {
        survey = rewrite(module, |b| kernel_arguments::rewrite(b, &survey, options))?;
    }
    if !printf_formats::functions_to_change(module, &survey).is_empty() {
        survey = rewrite(module, |b| printf_formats::rewrite(b, &survey))?;
    }
    if !aborts::functions_to_change(module, &survey, &options.target).is_empty() {
        survey = rewrite(module, |b| aborts::rewrite(b, &survey, &options.target))?;
    }
    if traps::has_work(module, &survey, options) {
        survey = rewrite(module, |b| traps::rewrite(b, &survey, options, warnings))?;
    }
    variables::pad_for_narrow_atomics(module, &survey);
    if !survey.freezing.is_empty() && !options.target.asks_for(Extension::SPV_KHR_poison_freeze) {
        edit(module, |b| freeze::rewrite(b, &survey))?;
    }
    functions::rename_namesakes_of_builtins(module);
    handles::recover(module)?;
    let Some(environment) = options.target.environment else { return Ok(survey) };
    spaces::resolve(module, environment, warnings)?;
    Ok(Survey::of(module))
}

fn edit(module: &mut Module, pass: impl FnOnce(&Builder) -> Result<()>) -> Result<()> {
    let builder = Builder::for_module(std::mem::take(module));
    pass(&builder)?;
    *module = builder.finish();
    Ok(())
}

/// Runs a pass that changes who calls whom, and so outdates the survey.
fn rewrite(module: &mut Module, pass: impl FnOnce(&Builder) -> Result<()>) -> Result<Survey> {
    edit(module, pass)?;
    Ok(Survey::of(module))
}
