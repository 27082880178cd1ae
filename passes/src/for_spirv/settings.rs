//! What the writer's passes know beside the module.

use spivot_common::consumer::{Extension, Target};
use spivot_common::spirv::Version;
use spivot_llvm::ir::{Global, Module};

use crate::link::KERNEL_COPY_PREFIX;

pub struct Settings {
    pub target: Target,
    /// Whether nothing will be linked later.
    pub whole_program: bool,
    /// Whether `nsw` is sure to reach the module.
    pub keeps_wrap_flags: bool,
    /// It follows from the names that the input offers, so two modules that can be linked have different ones.
    pub fingerprint: u32,
    /// Whether the input offers a function other than a kernel to other modules.
    pub exports_functions: bool,
}

impl Settings {
    pub fn new(module: &Module, target: &Target, whole_program: bool, keep_hints: bool) -> Self {
        let (mut sum, mut exports_functions) = (0u64, false);
        for global in module.globals() {
            let is_kernel = matches!(global, Global::Function(id) if module.functions[id].is_kernel());
            if is_kernel || module.exports(global) {
                let name = module.name_of(global);
                // The hashers of libraries may differ between hosts and between releases, and the output must not.
                sum = sum.wrapping_add(name.iter().fold(0, |hash: u64, &byte| mix(hash, byte)));
                exports_functions |=
                    matches!(global, Global::Function(_)) && !is_kernel && !name.starts_with(KERNEL_COPY_PREFIX);
            }
        }
        let keeps_wrap_flags = keep_hints && target.max_version >= Version::V1_4
            || target.allows(Extension::SPV_KHR_no_integer_wrap_decoration);
        Self {
            target: target.clone(),
            whole_program,
            keeps_wrap_flags,
            fingerprint: (sum >> 32) as u32,
            exports_functions,
        }
    }

    pub fn allows(&self, extension: Extension) -> bool {
        self.target.allows(extension)
    }
}

fn mix(hash: u64, byte: u8) -> u64 {
    (hash.rotate_left(29) ^ u64::from(byte)).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}
