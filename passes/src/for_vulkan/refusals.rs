//! Refuses what a Vulkan shader cannot have, apart from builtins.
//!
//! ```text
//! define i32 @f() { %x = call i32 @f() ... }   =>   error: recursion cannot run on Vulkan
//! ```

use spivot_common::consumer::vulkan::{FLOAT_MODES, Feature};
use spivot_common::conventions::Metadata;
use spivot_common::conventions::space::LOCAL;
use spivot_common::spirv::ExecutionMode;
use spivot_common::{Error, Result};
use spivot_llvm::ir::{ConstantKind, Module, TypeId, TypeKind, Value, display};

use super::settings::Settings;
use crate::manager::Unit;

/// Words in the names of types and instructions, and the feature that each belongs to.
const FEATURES: [(&str, &str); 8] = [
    ("Pipe", "pipes"),
    ("ReserveId", "pipes"),
    ("Enqueue", "device-side enqueue"),
    ("Queue", "device-side enqueue"),
    ("NDRange", "device-side enqueue"),
    ("GetKernel", "device-side enqueue"),
    ("Event", "device-side enqueue"),
    ("Avc", "motion estimation"),
];

const HANDLES: [&str; 4] = ["spirv.Image", "spirv.Sampler", "spirv.SampledImage", "spirv.Event"];

pub fn lacks(what: &str) -> Error {
    let feature = FEATURES.iter().find(|(word, _)| what.starts_with("`Op") && what.contains(word));
    let reason = feature.map_or(String::new(), |(_, feature)| format!(", which has no {feature}"));
    Error::unsupported(format!("{what} cannot run on Vulkan{reason}"))
        .with_help("choose the kernels that do without it, with --kernel NAME")
}

pub fn run(unit: &mut Unit, settings: &Settings) -> Result<()> {
    let module = unit.module();
    if module.types.pointer_bits != 64 {
        let message = "the program has 32-bit pointers, and Vulkan's addresses have 64 bits";
        return Err(Error::unsupported(message).with_help("compile it for spirv64 or spir64"));
    }
    if !module.functions.items().iter().any(|function| function.is_kernel()) {
        return Err(Error::unsupported("the program has no kernel, and a Vulkan module needs one")
            .with_help("make one of a plain function, with --kernel NAME"));
    }
    let is_cyclic = unit.survey().calls.components().is_cyclic;
    if let Some(first) = is_cyclic.handles().find(|&function| is_cyclic[function]) {
        let error = lacks("recursion").with_help("turn the recursion into a loop");
        return Err(error.in_function(display(&module.functions[first].name)));
    }
    check_handles(module)?;
    check_variables(module)?;
    check_modes(module, settings)
}

fn check_handles(module: &Module) -> Result<()> {
    let handle = |ty: TypeId| match module.types.kind(ty) {
        TypeKind::Target(handle) if !HANDLES.contains(&&*handle.name) => Some(handle.name.replace("spirv.", "OpType")),
        _ => None,
    };
    for function in module.functions.items().iter().filter(|function| function.is_defined) {
        let mut types = function.parameters.iter().map(|it| it.ty).chain(function.body.all().iter().map(|it| it.ty));
        if let Some(name) = types.find_map(handle) {
            return Err(lacks(&format!("`{name}`")).in_function(display(&function.name)));
        }
    }
    Ok(())
}

fn check_variables(module: &Module) -> Result<()> {
    for variable in module.variables.items().iter().filter(|it| !it.name.starts_with(b"llvm.")) {
        let fault = match variable.initializer.map(|content| &module.constants[content].kind) {
            _ if variable.name.starts_with(b"__spirv_BuiltIn") => "the address of the builtin variable",
            None if variable.space == LOCAL => "the local array without a size",
            None => "the variable without a definition",
            Some(ConstantKind::Undefined { .. }) => continue,
            Some(_) if variable.space == LOCAL => "the initializer of the local variable",
            Some(_) => continue,
        };
        return Err(lacks(&format!("{fault} `{}`", display(&variable.name))));
    }
    Ok(())
}

fn check_modes(module: &Module, settings: &Settings) -> Result<()> {
    for &node in module.named(Metadata::ExecutionModes).unwrap_or_default() {
        let &[kernel, mode, width, ..] = module.tuple(node) else { continue };
        let [mode, width] = [mode, width].map(|it| module.metadata_integer(it).unwrap_or(0) as u32);
        let (mode, feature) = (ExecutionMode(mode), Feature::for_width(FLOAT_MODES[2].1, width));
        let error = match mode {
            ExecutionMode::DenormPreserve if !settings.device.has(feature) => settings.device.lacks(feature),
            ExecutionMode::DenormFlushToZero
            | ExecutionMode::RoundingModeRTZ
            | ExecutionMode::RoundingModeRTPINTEL
            | ExecutionMode::RoundingModeRTNINTEL => lacks(&format!("the execution mode {mode:?}")),
            _ => continue,
        };
        let kernel = module.metadata_constant(kernel).and_then(|kernel| module.direct_callee(Value::Constant(kernel)));
        return Err(error.in_function(display(kernel.map_or(&[], |kernel| &module.functions[kernel].name))));
    }
    Ok(())
}
