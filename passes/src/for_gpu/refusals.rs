//! Refuses what a GPU cannot have, apart from builtins.
//!
//! ```text
//! @tile = addrspace(3) global i32 7   =>   error: the initializer of the local variable `tile` cannot be read for ...
//! ```

use spivot_common::conventions::space::{CONSTANT, GLOBAL, HOST, LOCAL};
use spivot_common::conventions::{Metadata, SpecialVariable};
use spivot_common::spirv::ExecutionMode;
use spivot_common::{Error, Result};
use spivot_llvm::ir::{ConstantKind, Module, TypeId, TypeKind, Value, display};

use super::settings::Settings;
use super::table::{Driver, Gpu};
use crate::manager::Unit;

pub const LEAVE_OUT: &str = "read only the kernels that do without it, with --kernel NAME";

/// Words in the names of types and instructions, and the feature that each belongs to.
const FEATURES: [(&str, &str); 10] = [
    ("Image", "images"),
    ("ampler", "images and samplers"),
    ("Pipe", "pipes"),
    ("ReserveId", "pipes"),
    ("Enqueue", "device-side enqueue"),
    ("Queue", "device-side enqueue"),
    ("NDRange", "device-side enqueue"),
    ("Event", "device-side enqueue"),
    ("Matrix", "matrices"),
    ("Avc", "motion estimation"),
];

const MODES: [ExecutionMode; 4] = [
    ExecutionMode::DenormFlushToZero,
    ExecutionMode::RoundingModeRTZ,
    ExecutionMode::RoundingModeRTPINTEL,
    ExecutionMode::RoundingModeRTNINTEL,
];

pub fn lacks(target: &Gpu, what: &str) -> Error {
    let feature = FEATURES.iter().find(|(word, _)| what.contains(word));
    let reason = feature.map_or(String::new(), |(_, feature)| format!(", whose libclc has no {feature}"));
    Error::unsupported(format!("{what} cannot be read for {}{reason}", target.triple)).with_help(LEAVE_OUT)
}

pub fn run(unit: &mut Unit, settings: &Settings) -> Result<()> {
    let Some(gpu) = settings.gpu else { return Ok(()) };
    check_module(unit.module(), gpu)?;
    check_structors(unit.module(), gpu, &settings.kernels)
}

fn check_module(module: &Module, target: &Gpu) -> Result<()> {
    if module.types.pointer_bits != 64 {
        let message = format!("the module has 32-bit pointers, and {} has 64-bit ones", target.triple);
        return Err(Error::unsupported(message).with_help("compile it for spirv64 or spir64"));
    }
    for variable in module.variables.items().iter().filter(|it| !it.name.starts_with(b"llvm.")) {
        let is_initialized =
            variable.initializer.is_some_and(|it| !matches!(module.constants[it].kind, ConstantKind::Undefined { .. }));
        let fault = match variable.space {
            _ if variable.name.starts_with(b"__spirv_BuiltIn") => "the address of the builtin variable",
            LOCAL if is_initialized => "the initializer of the local variable",
            GLOBAL | CONSTANT | LOCAL => continue,
            space if space > HOST || space == 0 && !variable.is_constant => "the module's private variable",
            _ => continue,
        };
        return Err(lacks(target, &format!("{fault} `{}`", display(&variable.name))));
    }
    for &node in module.named(Metadata::ExecutionModes).unwrap_or_default() {
        let &[kernel, mode, ..] = module.tuple(node) else { continue };
        let kernel = module.metadata_constant(kernel).and_then(|kernel| module.direct_callee(Value::Constant(kernel)));
        let mode = MODES.iter().find(|known| module.metadata_integer(mode) == Some(known.0.into()));
        if let Some((kernel, mode)) = kernel.zip(mode) {
            let error = lacks(target, &format!("the execution mode {mode:?}"));
            return Err(error.in_function(display(&module.functions[kernel].name)));
        }
    }
    Ok(())
}

/// NVIDIA's drivers run none, so the host must launch each one as the kernel that it also is.
fn check_structors(module: &Module, target: &Gpu, chosen: &[String]) -> Result<()> {
    let lists = [SpecialVariable::Constructors, SpecialVariable::Destructors].into_iter();
    let entries = lists.filter(|_| target.driver != Driver::Hsa).flat_map(|list| list.entries(module));
    let mut names = entries
        .filter_map(|entry| module.direct_callee(Value::Constant(*entry.get(1)?)))
        .map(|function| display(&module.functions[function].name));
    let Some(name) = names.find(|name| !chosen.iter().any(|kernel| kernel == name)) else { return Ok(()) };
    Err(Error::unsupported(format!("`{name}` is a constructor or destructor, and {} runs none", target.triple))
        .with_help("name each one with --kernel, beside the other kernels, and launch it yourself"))
}

/// libclc knows no handle but the event of a copy.
pub fn check_handles(module: &Module, target: &Gpu) -> Result<()> {
    let handle = |ty: TypeId| match module.types.kind(ty) {
        TypeKind::Target(handle) if handle.name != "spirv.Event" => {
            Some(format!("`{}`", handle.name.replace("spirv.", "OpType")))
        }
        _ => None,
    };
    for function in module.functions.items().iter().filter(|function| function.is_defined) {
        let mut types = function.parameters.iter().map(|it| it.ty).chain(function.body.all().iter().map(|it| it.ty));
        if let Some(name) = types.find_map(handle) {
            return Err(lacks(target, &name).in_function(display(&function.name)));
        }
    }
    Ok(())
}
