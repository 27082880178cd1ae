//! Runs a list of passes over a module.

mod survey;
mod unit;

use spivot_common::{Error, ErrorKind, Result};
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
    // Debug information that was dropped leaves its nodes behind, and no pass is to blame for those.
    let came_broken = cfg!(debug_assertions)
        && matches!(verify(unit.module(), Typing::Trusted, unit.threads), Ok(Verified::BrokenDebugInfo(_)));
    for pass in passes {
        if matches!(selection, Selection::Only(name) if name != pass.name) {
            continue;
        }
        (pass.run)(unit, settings)?;
        if unit.take_changed() && cfg!(debug_assertions) {
            check(unit, pass.name, came_broken)?;
        }
        if selection == Selection::Through(pass.name) {
            break;
        }
    }
    Ok(())
}

fn check(unit: &Unit, pass: &str, came_broken: bool) -> Result<()> {
    let error = match verify(unit.module(), Typing::Checked, unit.threads) {
        Ok(Verified::Whole) => return Ok(()),
        Ok(Verified::BrokenDebugInfo(_)) if came_broken => return Ok(()),
        Ok(Verified::BrokenDebugInfo(rule)) => Error::invalid(rule),
        Err(error) => error.into(),
    };
    let message = format!("internal error: the pass `{pass}` leaves invalid IR: {}", error.message());
    Err(Error::new(ErrorKind::Internal, message).at(error.location()))
}
