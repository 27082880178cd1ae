//! Fits lowered code to the OpenCL environment that the options name. Pointers and tables are adapted earlier, by the
//! pass `address-spaces`, and `assemble` checks the finished module.

mod synchronization;

use spivot_common::Warning;
use spivot_common::consumer::{Extension, Feature};
use spivot_common::spirv::Version;
use spivot_llvm::ir::{COMPILE_UNITS, Module};

pub use self::synchronization::adapt_synchronization;
use crate::{DebugInfo, Options};

/// Chooses a form of debug information that the device reads or can ignore: the one asked for, if possible.
pub fn debug_format(module: &Module, options: &Options, warnings: &mut Vec<Warning>) -> DebugInfo {
    let target = &options.target;
    let Some(environment) = target.environment else { return options.debug_info };
    let ignores_sets = target.allows(Extension::SPV_KHR_non_semantic_info) || target.max_version >= Version::V1_6;
    match options.debug_info {
        format if format == DebugInfo::None || module.named(COMPILE_UNITS).is_none() => format,
        DebugInfo::NonSemanticShader100 | DebugInfo::NonSemanticShader200 if ignores_sets => options.debug_info,
        _ if environment.has(Feature::DebugInfo) => DebugInfo::OpenCl100,
        _ if ignores_sets => DebugInfo::NonSemanticShader100,
        _ => {
            let help = format!(
                "pass --features +{} or --ext=+SPV_KHR_non_semantic_info if the device has either",
                Feature::DebugInfo.name()
            );
            let lack = environment.lacks("debug information is left out: it", Feature::DebugInfo);
            warnings.push(lack.with_help(help).into_warning());
            DebugInfo::None
        }
    }
}
