//! The forms in which a module's [`Info`] is printed.

use std::path::Path;

use spivot::{Info, SpecConstant};

use super::files;
use super::report::Failure;

pub fn print(module: &Path, form: fn(&Info) -> String) -> Result<(), Failure> {
    files::print(&form(&spivot::info(&files::read(module)?).map_err(Failure::about(module))?))
}

/// What `llvm-spirv --spec-const-info` prints, which PoCL parses.
pub fn as_khronos_spec_constants(info: &Info) -> String {
    let count = info.spec_constants.len();
    let line = |it: &SpecConstant| {
        format!("Spec const id = {}, size in bytes = {}, type = {}\n", it.id, it.size, it.type_name)
    };
    let lines: String = info.spec_constants.iter().map(line).collect();
    format!("Number of scalar specialization constants in the module = {count}\n{lines}")
}

/// What `llvm-spirv --spirv-print-report` prints.
pub fn as_khronos_report(info: &Info) -> String {
    let mut text = format!(
        "SPIR-V module report:\n Version: {}\n Memory model: {}\n Addressing model: {}\n",
        info.version, info.memory_model, info.addressing_model
    );
    for (plural, label, items) in [
        ("capabilities", "Capability", &info.capabilities),
        ("extensions", "Extension", &info.extensions),
        ("extended instruction sets", "Extended Instruction Set", &info.instruction_sets),
    ] {
        text += &format!(" Number of {plural}: {}\n", items.len());
        text.extend(items.iter().map(|item| format!("  {label}: {item}\n")));
    }
    text
}
