//! What an intrinsic does with the pointers that it is given.

use crate::intrinsics::is_named;
use crate::ir::Function;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// It says when a variable is in use, and goes when the variable does.
    Lifetime,
    /// It neither reads nor writes through a pointer, and its result holds none of them.
    Hint,
    /// It returns its first argument.
    Passes,
    /// It returns its first argument, moved by an unknown distance.
    Moves,
    /// It copies as many bytes as its third argument says, from the second to the first.
    Copies,
    /// It fills as many bytes as its third argument says, at the first, with the second.
    Fills,
    /// It ends the program.
    Traps,
    StartsVariadic,
    CopiesVariadic,
    /// It gives a mark, to which [`Self::RestoresStack`] frees all later allocas.
    SavesStack,
    RestoresStack,
    /// It takes no pointer, and its result follows from its arguments.
    Computes,
    /// It may do anything with its arguments and with the memory that they lead to.
    Unknown,
}

/// The names are without `llvm.` and without type suffixes.
const ROWS: [(Effect, &[&str]); 11] = [
    (Effect::Lifetime, &["lifetime.start", "lifetime.end"]),
    (
        Effect::Hint,
        &[
            "invariant.start",
            "invariant.end",
            "var.annotation",
            "prefetch",
            "va_end",
            "objectsize",
            "is.constant",
            "fake.use",
        ],
    ),
    (
        Effect::Passes,
        &[
            "ptr.annotation",
            "annotation",
            "launder.invariant.group",
            "strip.invariant.group",
            "threadlocal.address",
            "preserve.static.offset",
            "ssa.copy",
        ],
    ),
    (Effect::Moves, &["ptrmask"]),
    (Effect::Copies, &["memcpy", "memcpy.inline", "memmove"]),
    (Effect::Fills, &["memset", "memset.inline"]),
    (Effect::Traps, &["trap", "ubsantrap"]),
    (Effect::StartsVariadic, &["va_start"]),
    (Effect::CopiesVariadic, &["va_copy"]),
    (Effect::SavesStack, &["stacksave"]),
    (Effect::RestoresStack, &["stackrestore"]),
];

impl Effect {
    /// Gives `None` for a function that is no intrinsic.
    pub fn of(types: &crate::ir::Types, function: &Function) -> Option<Self> {
        let name = str::from_utf8(function.name.strip_prefix(b"llvm.")?).unwrap_or_default();
        let takes = |count: usize| function.parameters.len() >= count;
        let is_pointer = |ty| types.space(types.scalar(ty)).is_some();
        let listed = ROWS.iter().find(|(_, names)| names.iter().any(|known| is_named(name, known)));
        Some(match listed.map(|row| row.0) {
            Some(Self::Copies | Self::Fills) if !takes(3) => Self::Unknown,
            Some(Self::CopiesVariadic) if !takes(2) => Self::Unknown,
            Some(Self::Passes | Self::Moves | Self::Lifetime | Self::StartsVariadic) if !takes(1) => Self::Unknown,
            Some(effect) => effect,
            None if is_pointer(function.result) || function.parameters.iter().any(|it| is_pointer(it.ty)) => {
                Self::Unknown
            }
            None => Self::Computes,
        })
    }
}
