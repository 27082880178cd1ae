//! Renames builtins between the mangling of OpenCL C and that of SYCL's C++.

pub(crate) mod flags;
mod module;
mod names;

use spivot_common::{Format, Log};
use spivot_llvm::loading::{Detail, Loaded, verify_as_stated};
use spivot_llvm::{bitcode, print};

use crate::guard::guarded;
use crate::input::LlvmIr;
use crate::program::drop_broken_debug_info;
use crate::{Error, Result, Translation};

/// A language whose names [`remangle()`] gives to builtins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// Each builtin that user code calls gets the name that an OpenCL C library defines.
    OpenCl,
    /// For a library: each builtin gets every C++ name that stands for it.
    Sycl,
}

/// The direction of [`remangle()`], and how the C++ side treats its types.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct RemangleOptions {
    to: Language,
    narrow_long: bool,
    unsigned_char: bool,
    private_default: bool,
    format: Format,
}

impl RemangleOptions {
    /// For a host with a 64-bit `long` and a signed `char`, and a target whose default address space is generic.
    pub fn new(to: Language) -> Self {
        Self { to, narrow_long: false, unsigned_char: false, private_default: false, format: Format::Bitcode }
    }

    /// Whether the host's `long` has 32 bits, as on Windows.
    pub fn narrow_long(self, narrow_long: bool) -> Self {
        Self { narrow_long, ..self }
    }

    /// Whether the host's `char` is unsigned, as on AArch64 Linux.
    pub fn unsigned_char(self, unsigned_char: bool) -> Self {
        Self { unsigned_char, ..self }
    }

    /// Whether the target's default address space is private, as on SPIR targets.
    pub fn private_default_space(self, private_default: bool) -> Self {
        Self { private_default, ..self }
    }

    /// Gives LLVM IR as text instead of bitcode.
    pub fn text(self, on: bool) -> Self {
        Self { format: if on { Format::Text } else { Format::Bitcode }, ..self }
    }
}

/// The names of one symbol in the other language: one in OpenCL C, one or more in C++. What is no builtin keeps its
/// name.
///
/// ```
/// use spivot::{Language, RemangleOptions, remangle_symbol};
///
/// let names = remangle_symbol("_Z15__spirv_ocl_absl", &RemangleOptions::new(Language::Sycl))?;
/// assert_eq!(names, ["_Z15__spirv_ocl_absl", "_Z15__spirv_ocl_absx"]);
/// # Ok::<(), spivot::Error>(())
/// ```
pub fn remangle_symbol(name: &str, options: &RemangleOptions) -> Result<Vec<String>> {
    names::translate(name, options)
        .ok_or_else(|| Error::limit(format!("`{name}` stands for more than {} C++ names", names::MAX_SPELLINGS)))
}

/// Renames the builtins of an LLVM module, given as text or bitcode, for any target.
///
/// Symbols that get one name are merged. It is an error if their types differ.  All else stays as it is, and the
/// result is for LLVM 22, or for LLVM 23 if the input is its bitcode.
pub fn remangle(ir: &[u8], options: &RemangleOptions) -> Result<Translation> {
    guarded(|| {
        let ir = LlvmIr::of(ir)?;
        let Loaded { mut module, release, .. } = ir.open(Detail::Everything)?.whole(0)?;
        let mut log = Log::default();
        let verified = verify_as_stated(&module).map_err(|error| ir.producer().explain(error))?;
        drop_broken_debug_info(&mut module, verified, &mut log);
        module::rename_builtins(&mut module, options)?;
        let bytes = match options.format {
            Format::Bitcode => bitcode::write::encode(&module, release, 0),
            Format::Text => print::print(&module, release).into_bytes(),
        };
        Ok(Translation { bytes, log })
    })
}
