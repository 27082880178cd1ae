//! Runs a list of passes over a module.

mod survey;
mod unit;

use spivot_common::{Error, ErrorKind, Result};
use spivot_llvm::ir::COMPILE_UNITS;
use spivot_llvm::verify::{Typing, Verified, verify};

pub use self::survey::{Arithmetic, Has, Survey};
pub use self::unit::{Unit, locate};

/// A pass first finds out whether it has work, so a module pays only for the passes that it needs.
pub struct Pass<Settings> {
    pub name: &'static str,
    pub run: fn(&mut Unit, &Settings) -> Result<()>,
}

/// Which passes of a list run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Selection {
    #[default]
    All,
    /// Those up to and including this one.
    Through(&'static str),
    /// This one alone, for a test of it.
    Only(&'static str),
}

/// A debug build verifies the module after each pass that has changed it.
pub fn run<Settings>(
    unit: &mut Unit,
    passes: &[Pass<Settings>],
    settings: &Settings,
    selection: Selection,
) -> Result<()> {
    for pass in passes {
        if matches!(selection, Selection::Only(name) if name != pass.name) {
            continue;
        }
        (pass.run)(unit, settings)?;
        if unit.take_changed() && cfg!(debug_assertions) {
            check(unit, pass.name)?;
        }
        if selection == Selection::Through(pass.name) {
            break;
        }
    }
    Ok(())
}

fn check(unit: &Unit, pass: &str) -> Result<()> {
    let error = match verify(unit.module(), Typing::Checked, unit.threads) {
        Ok(Verified::Whole) => return Ok(()),
        // Invalid debug information that was dropped leaves its nodes behind, where nothing uses them.
        Ok(Verified::BrokenDebugInfo(_)) if unit.module().named(COMPILE_UNITS).is_none() => return Ok(()),
        Ok(Verified::BrokenDebugInfo(rule)) => Error::invalid(rule),
        Err(error) => error.into(),
    };
    let message = format!("internal error: the pass `{pass}` leaves invalid IR: {}", error.message());
    Err(Error::new(ErrorKind::Internal, message).at(error.location()))
}
