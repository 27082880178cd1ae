//! Writes a case for Vulkan, validates the module, and runs it on lavapipe.

use std::ffi::OsString;

use spivot_testing::Failure;
use spivot_testing::opencl::Runtime;
use spivot_testing::tools::{self, attempt, describe};

use crate::case::{Case, spivot};
use crate::directives::Variant;

/// Tells whether a variant is for Vulkan too. One that is about an OpenCL environment, or about modules that are
/// written apart, is not.
pub fn applies_to(variant: &Variant) -> bool {
    let is_for_opencl = variant.words("WRITE").iter().any(|flag| flag.starts_with("--env")) || variant.has("LINKER");
    variant.has("VULKAN") || (variant.has("OUT") || variant.has("PRINTS")) && !is_for_opencl && !variant.has("TARGET")
}

impl Case {
    pub fn run_on_vulkan(&self) -> Result<(), Failure> {
        self.make_folder()?;
        let (module, launch) = (self.folder.join("shader.spv"), self.variant.execution()?);
        let inputs: Vec<OsString> =
            if self.kind() == "spvasm" { vec![self.assemble()?.into()] } else { self.inputs()? };
        let mut command = spivot("write");
        command.args(inputs).args(self.variant.words("WRITE")).args(["--env", "vulkan1.3", "--max-version", "1.6"]);
        command.args(self.variant.words("VULKAN")).arg("-o").arg(&module);
        if let Some((launch, _)) = &launch {
            command.args(["--kernel", &launch.kernel]);
        }
        let output = attempt(&mut command)?;
        let message = String::from_utf8_lossy(&output.stderr);
        match (output.status.code(), self.variant.has("UNSHADED")) {
            (Some(1), true) if !message.contains("internal error") => return self.match_patterns("UNSHADED", &message),
            (Some(0), true) => return Err("the case was not refused".into()),
            (Some(0), false) => {}
            _ => return Err(describe(&command, &output)),
        }
        if !self.has_tools {
            return Ok(());
        }
        tools::validate_for_vulkan(&module)?;
        if self.variant.has("SHADER") {
            self.match_patterns("SHADER", &(tools::run(spivot("info").arg(&module))? + &tools::disassemble(&module)?))?;
        }
        self.execute_on(&module, &[Runtime::Lavapipe])
    }
}
