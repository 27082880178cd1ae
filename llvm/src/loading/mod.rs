//! What the decoder of bitcode and the parser of text have in common, so that both give one module.

pub(crate) mod attributes;
pub(crate) mod operations;
pub(crate) mod upgrade;

pub use self::operations::used_as_pointer;
pub use self::upgrade::verify_as_stated;
use crate::ir::{Flags, FunctionId, Module, Opcode, TypeId, Types};
use crate::{Error, Fault, Release, Result};

/// The kinds of metadata that LLVM's own analyses use, and no translation does.
const HINT_KINDS: [&str; 5] = ["tbaa", "tbaa.struct", "range", "DIAssignID", "noundef"];

/// How much of a module is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// All that a translation needs is kept, in LLVM 22's form. Nothing unwinds, so an `invoke` is a call.
    Meaning,
    /// The module can be written again as it was, and whatever the IR has no place for is an error. It suits no pass,
    /// and only the printer and the encoder may take it.
    Everything,
}

/// A module whose bodies are read only when they are asked for.
pub trait Lazy {
    /// Gives the module so far. A definition that is not loaded has an empty body.
    fn module(&self) -> &Module;

    /// Reads the bodies of those functions that have one, with at most so many threads; 0 stands for all cores.
    fn load(&mut self, functions: &[FunctionId], threads: usize) -> Result<()>;

    /// A definition that was never loaded becomes a declaration.
    fn finish(self: Box<Self>) -> Result<Loaded>;

    /// Reads all bodies, and finishes.
    fn whole(mut self: Box<Self>, threads: usize) -> Result<Loaded> {
        self.load(&self.module().functions.handles().collect::<Vec<_>>(), threads)?;
        self.finish()
    }
}

pub struct Loaded {
    /// The types of its instructions are checked. The verifier has not run yet.
    pub module: Module,
    /// The oldest release from LLVM 22 on that has all of the module.
    pub release: Release,
    /// Each says what was dropped because no known release has it.
    pub warnings: Vec<String>,
}

impl Detail {
    #[inline]
    pub(crate) fn is_everything(self) -> bool {
        self == Self::Everything
    }

    /// Passes over what has no meaning for a translation, unless everything is to be kept.
    pub(crate) fn omit(self, what: &str) -> Result<()> {
        if self.is_everything() { Err(self.lacks(what)) } else { Ok(()) }
    }

    /// Makes the error for what the IR has no form for.
    #[cold]
    pub(crate) fn lacks(self, what: &str) -> Error {
        Error::unsupported(match self {
            Self::Meaning => format!("SPIR-V cannot express {what}"),
            Self::Everything => format!("the module cannot be written again whole: spivot has no form for {what}"),
        })
    }

    pub(crate) fn lacks_type(self, spelling: &str) -> Error {
        match self {
            Self::Meaning => Error::unsupported(format!("SPIR-V has no type for `{spelling}`")),
            Self::Everything => self.lacks(&format!("`{spelling}`")),
        }
    }

    pub(crate) fn lacks_computed_goto(self) -> Error {
        self.lacks("`indirectbr` or `callbr`").with_help("use a `switch` in place of the computed goto")
    }

    pub(crate) fn omit_exceptions(self) -> Result<()> {
        self.omit("exceptions").map_err(|error| error.with_help("compile with -fno-exceptions"))
    }

    pub(crate) fn keeps_kind(self, name: &str) -> bool {
        self.is_everything() || !HINT_KINDS.contains(&name)
    }

    /// Gives those flags of an instruction that are kept.
    #[inline(always)]
    pub(crate) fn flags(self, types: &Types, opcode: Opcode, flags: Flags) -> Flags {
        let is_variadic = |signature: TypeId| types.signature(signature).is_some_and(|it| it.2);
        match opcode {
            _ if flags.is_empty() || self.is_everything() => flags,
            Opcode::Cast(_) => Flags::empty(),
            Opcode::Call { signature, .. } if !flags.contains(Flags::MUST_TAIL) || !is_variadic(signature) => {
                flags & Flags::FAST
            }
            _ => flags - Flags::HINTS,
        }
    }
}

/// Bounds what a few bytes can make the loader build, such as the parameters of a function type for each function.
#[derive(Clone, Copy)]
pub(crate) struct Budget(pub usize);

impl Budget {
    pub fn for_bytes(size: usize) -> Self {
        Self((1 << 20) + 16 * size)
    }

    #[inline]
    pub fn spend(&mut self, items: usize) -> Result<()> {
        let exceeded =
            || Error::new(Fault::Limit, "the input unpacks to more than the limit of 16 items for each byte");
        self.0 = self.0.checked_sub(items).ok_or_else(exceeded)?;
        Ok(())
    }
}
