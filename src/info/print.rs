//! An [`Info`] for people, and as JSON.

use std::fmt;

use serde_json::{Value, json};

use super::{Argument, Import, Info, Kernel, SpecConstant};

impl Info {
    /// What `spivot info --json` prints. A later release may add keys.
    pub fn to_json(&self) -> String {
        as_json(self)
    }
}

impl fmt::Display for Info {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&as_text(self))
    }
}

fn as_text(info: &Info) -> String {
    let typed = |type_name: &str, name: &Option<String>| match name {
        Some(name) => format!("{type_name} {name}"),
        None => type_name.to_owned(),
    };
    let kernel = |kernel: &Kernel| {
        let arguments: Vec<_> = kernel.arguments.iter().map(|it| typed(&it.type_name, &it.name)).collect();
        let modes: String = kernel.execution_modes.iter().map(|mode| format!(" [{mode}]")).collect();
        format!("{}({}){modes}", kernel.name, arguments.join(", "))
    };
    let constant = |it: &SpecConstant| format!("{}: {} = {}", it.id, typed(&it.type_name, &it.name), default_value(it));
    let import = |import: &Import| format!("{} {}", kind(import), import.name);
    let sections = [
        ("optional features", info.features.clone()),
        ("capabilities", info.capabilities.clone()),
        ("extensions", info.extensions.clone()),
        ("instruction sets", info.instruction_sets.clone()),
        ("kernels", info.kernels.iter().map(kernel).collect()),
        ("specialization constants", info.spec_constants.iter().map(constant).collect()),
        ("unresolved imports", info.imports.iter().map(import).collect()),
    ];
    let mut text = format!("SPIR-V {}, {} {}\n", info.version, info.addressing_model, info.memory_model);
    let reason = info.broken_rule.as_ref().map_or(String::new(), |rule| format!(" ({rule})"));
    text += &format!("environment: {}{reason}\n", info.environment.as_deref().unwrap_or("none"));
    for (title, items) in sections {
        text += &format!("{title}:{}\n", if items.is_empty() { " none" } else { "" });
        text.extend(items.iter().map(|item| format!("  {item}\n")));
    }
    text
}

fn as_json(info: &Info) -> String {
    let argument = |it: &Argument| json!({ "name": it.name, "type": it.type_name });
    let kernel = |it: &Kernel| {
        let arguments: Value = it.arguments.iter().map(argument).collect();
        json!({ "name": it.name, "arguments": arguments, "execution_modes": it.execution_modes })
    };
    let constant = |it: &SpecConstant| json!({ "id": it.id, "name": it.name, "type": it.type_name, "size": it.size, "default": default_value(it) });
    let json = json!({
        "version": info.version,
        "addressing_model": info.addressing_model,
        "memory_model": info.memory_model,
        "environment": info.environment,
        "features": info.features,
        "broken_rule": info.broken_rule,
        "capabilities": info.capabilities,
        "extensions": info.extensions,
        "instruction_sets": info.instruction_sets,
        "kernels": info.kernels.iter().map(kernel).collect::<Value>(),
        "spec_constants": info.spec_constants.iter().map(constant).collect::<Value>(),
        "imports": info.imports.iter().map(|it| json!({ "name": it.name, "kind": kind(it) })).collect::<Value>(),
    });
    format!("{json:#}\n")
}

fn kind(import: &Import) -> &'static str {
    if import.is_function { "function" } else { "variable" }
}

/// As `--spec-const` takes it.
fn default_value(constant: &SpecConstant) -> String {
    let bits = constant.default_bits;
    match constant.type_name.as_str() {
        "f16" => format!("{:?}", half::f16::from_bits(bits as u16).to_f32()),
        "f32" => format!("{:?}", f32::from_bits(bits as u32)),
        "f64" => format!("{:?}", f64::from_bits(bits)),
        _ => bits.to_string(),
    }
}
