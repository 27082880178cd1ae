//! Links the precise math functions that the builtins call.
//!
//! ```text
//! declare float @_Z3sinf(float)   =>   define float @_Z3sinf(float %x) { ... }      ; from libclc
//! ```

use std::borrow::Cow;

use spivot_common::{Error, Result, mangle};
use spivot_llvm::bitcode::read::{Bitcode, Container};
use spivot_llvm::ir::{Function, FunctionId, display};
use spivot_llvm::loading::Detail;
use spivot_llvm::verify::{Typing, verify};

use super::primitive::Primitive;
use super::settings::{Libclc, Settings};
use crate::link::{self, Input, Source};
use crate::manager::Unit;

const HELP: &str =
    "install your distribution's libclc, such as Debian's libclc-22, or pass its nvptx64--.bc with --library";

pub fn run(unit: &mut Unit, settings: &Settings) -> Result<()> {
    let Some(needed) = first_missing(unit) else { return Ok(()) };
    let Some((name, bytes)) = open(&settings.libclc) else {
        return Err(needs(unit, needed, "libclc is not installed"));
    };
    let in_library = |error| Error::from(error).in_file(&name);
    let library = Bitcode::open(&Container::open(&bytes).map_err(in_library)?, Detail::Meaning).map_err(in_library)?;
    // A module without a triple links with any. The math functions compute the same on every processor.
    let triple = std::mem::take(&mut unit.module_mut().triple);
    let program = Source::Module(Box::new(std::mem::take(unit.module_mut())));
    let inputs = vec![
        Input { name: "the program".to_owned(), source: program, is_library: false },
        Input { name: name.clone(), source: Source::Lazy(library), is_library: true },
    ];
    let options = link::Options { threads: settings.threads, ..link::Options::default() };
    *unit.module_mut() = link::link(inputs, &options, &mut unit.warnings)?.module;
    unit.module_mut().triple = triple;
    verify(unit.module(), Typing::Trusted, settings.threads).map_err(in_library)?;
    match first_missing(unit) {
        Some(missing) => Err(needs(unit, missing, &format!("`{name}` does not define it"))),
        None => Ok(()),
    }
}

fn open(libclc: &Libclc) -> Option<(String, Cow<'_, [u8]>)> {
    match libclc {
        Libclc::Given { name, bytes } => Some((name.clone(), bytes.into())),
        Libclc::Files(paths) => {
            paths.iter().find_map(|it| Some((it.display().to_string(), std::fs::read(it).ok()?.into())))
        }
    }
}

fn first_missing(unit: &Unit) -> Option<FunctionId> {
    let is_missing = |it: &Function| it.is_declaration() && !it.is_intrinsic() && Primitive::of(it).is_none();
    let (survey, mut functions) = (unit.survey(), unit.module().functions.iter());
    functions.find(|&(id, function)| !survey.calls.callers[id].is_empty() && is_missing(function)).map(|row| row.0)
}

fn needs(unit: &Unit, function: FunctionId, cause: &str) -> Error {
    let (survey, functions) = (unit.survey(), &unit.module().functions);
    let mut user = survey.calls.callers[function][0];
    if let Some(&caller) = survey.calls.callers[user].first()
        && functions[user].name.starts_with(crate::builtins::PREFIX.as_bytes())
    {
        user = caller;
    }
    let name = display(&functions[function].name);
    let message = format!("`{}` needs libclc's precise code on Vulkan, and {cause}", mangle::identifier(&name));
    Error::unsupported(message).with_help(HELP).in_function(display(&functions[user].name))
}
