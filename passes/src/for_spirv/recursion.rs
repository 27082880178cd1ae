//! Reports recursion, which OpenCL forbids. It is an error for an environment, and a warning elsewhere.
//!
//! ```text
//! define i32 @f() { %x = call i32 @f() ... }   =>   warning: the function is recursive
//! ```

use spivot_common::consumer::{Demand, Requirement};
use spivot_common::{Error, Result};
use spivot_llvm::ir::display;

use super::settings::Settings;
use crate::manager::Unit;

pub fn run(unit: &mut Unit, settings: &Settings) -> Result<()> {
    // The earliest is one of the source's own, and not one that a pass has added.
    let is_cyclic = unit.survey().calls.components().is_cyclic;
    let Some(first) = is_cyclic.handles().find(|&function| is_cyclic[function]) else { return Ok(()) };
    let name = display(&unit.module().functions[first].name).into_owned();
    if let Some(environment) = settings.target.environment {
        let place = Error::unsupported("recursion").in_function(name);
        return Err(Demand { requirement: Requirement::RECURSION, place, word: 0 }.refusal(environment));
    }
    let warning = Error::unsupported("the function is recursive, which OpenCL forbids: a driver may refuse the module");
    unit.warnings.push(warning.with_help("turn the recursion into a loop").in_function(name).into_warning());
    Ok(())
}
