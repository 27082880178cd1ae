//! The way to LLVM itself, which only a build with the feature `llvm` has.

use std::sync::OnceLock;

use crate::{Error, Result, Warning};

static PREPARE: OnceLock<fn()> = OnceLock::new();

/// Has `prepare` called before each use of LLVM, for a program that puts off LLVM's initialisation.
pub fn before_llvm(prepare: fn()) {
    PREPARE.get_or_init(|| prepare);
}

/// Parses and verifies a module, and gives it to `work`.
#[cfg(feature = "llvm")]
pub fn with_module<T>(
    ir: &[u8],
    warnings: &mut Vec<Warning>,
    work: impl FnOnce(&mut spivot_libllvm::Module) -> Result<T>,
) -> Result<T> {
    if let Some(prepare) = PREPARE.get() {
        prepare();
    }
    let context = spivot_libllvm::Context::default();
    let mut module = context.parse(ir).map_err(|error| advise(error, ir))?;
    warnings.extend(module.verify()?);
    work(&mut module)
}

/// Text does not say which release wrote it, but clang's does.
#[cfg(feature = "llvm")]
fn advise(error: Error, ir: &[u8]) -> Error {
    use spivot_libllvm::RELEASE;
    let text = String::from_utf8_lossy(ir);
    let clang = text.split_once("clang version ").and_then(|(_, rest)| rest.split('.').next()?.parse::<u32>().ok());
    match clang {
        _ if spivot_llvm::bitcode::is_bitcode(ir) => error,
        Some(release) if release > RELEASE => error
            .with_help(format!("the text is from LLVM {release}, and text is read as LLVM {RELEASE}'s; pass bitcode")),
        Some(_) => error,
        None => error.with_help(format!("if the text is from a release after LLVM {RELEASE}, pass bitcode")),
    }
}

#[cfg(feature = "llvm")]
pub fn to_bitcode(ir: &[u8], _what: &str, warnings: &mut Vec<Warning>) -> Result<Vec<u8>> {
    with_module(ir, warnings, |module| Ok(module.serialize(spivot_common::Format::Bitcode)))
}

#[cfg(not(feature = "llvm"))]
pub fn to_bitcode(_ir: &[u8], what: &str, _warnings: &mut Vec<Warning>) -> Result<Vec<u8>> {
    Err(missing(&format!("reading {what}"))
        .with_help("pass bitcode from LLVM 14 or later, which llvm-as or opt writes"))
}

#[cfg(not(feature = "llvm"))]
pub fn missing(job: &str) -> Error {
    Error::unsupported(format!("{job} needs LLVM, and this spivot was built without the feature `llvm`"))
}
