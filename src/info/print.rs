//! An [`Info`] for people, and as JSON.

use std::fmt;

use serde_json::{Value, json};

use super::{Argument, Import, Info, Kernel, Placement, SpecConstant};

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

impl Placement {
    fn numbers(&self) -> [(&'static str, Option<u32>); 6] {
        let Self { set, binding, offset, size, spec_id, value, .. } = *self;
        [("set", set), ("binding", binding), ("offset", offset), ("size", size), ("spec_id", spec_id), ("value", value)]
    }

    fn as_json(&self) -> Value {
        let mut json = json!({ "kind": self.kind, "data": self.data.iter().map(|byte| format!("{byte:02x}")).collect::<String>() });
        for (key, number) in self.numbers() {
            json[key] = json!(number);
        }
        json
    }
}

impl fmt::Display for Placement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.kind)?;
        for (key, number) in self.numbers() {
            if let Some(number) = number {
                write!(f, ", {key} {number}")?;
            }
        }
        if self.data.is_empty() { Ok(()) } else { write!(f, ", {} bytes of data", self.data.len()) }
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
        let mut text = format!("{}({}){modes}", kernel.name, arguments.join(", "));
        for (label, place) in
            arguments.iter().zip(&kernel.arguments).filter_map(|(label, it)| Some((label, it.placement.as_ref()?)))
        {
            text += &format!("\n    {label}: {}", Placement { value: None, ..place.clone() });
        }
        text.extend(kernel.resources.iter().map(|place| format!("\n    {place}")));
        text
    };
    let constant = |it: &SpecConstant| format!("{}: {} = {}", it.id, typed(&it.type_name, &it.name), default_value(it));
    let import = |import: &Import| format!("{} {}", kind(import), import.name);
    let mut sections = vec![
        ("optional features", info.features.clone()),
        ("capabilities", info.capabilities.clone()),
        ("extensions", info.extensions.clone()),
        ("instruction sets", info.instruction_sets.clone()),
        ("kernels", info.kernels.iter().map(kernel).collect()),
        ("specialization constants", info.spec_constants.iter().map(constant).collect()),
        ("unresolved imports", info.imports.iter().map(import).collect()),
    ];
    if !info.resources.is_empty() {
        sections.push(("resources", info.resources.iter().map(Placement::to_string).collect()));
    }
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
    // An OpenCL module has no placements, and gets no keys for them.
    let with_resources = |mut json: Value, resources: &[Placement]| {
        if !resources.is_empty() {
            json["resources"] = resources.iter().map(Placement::as_json).collect();
        }
        json
    };
    let argument = |it: &Argument| match &it.placement {
        Some(place) => json!({ "name": it.name, "type": it.type_name, "placement": place.as_json() }),
        None => json!({ "name": it.name, "type": it.type_name }),
    };
    let kernel = |it: &Kernel| {
        let arguments: Value = it.arguments.iter().map(argument).collect();
        with_resources(
            json!({ "name": it.name, "arguments": arguments, "execution_modes": it.execution_modes }),
            &it.resources,
        )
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
    format!("{:#}\n", with_resources(json, &info.resources))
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
