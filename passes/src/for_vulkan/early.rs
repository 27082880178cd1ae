//! What must happen before the OpenCL module is written, since that would join constructors and lose a flag.
//!
//! ```text
//! call afn float @_Z3sinf(float %x)   =>   call fast float @_Z3sinf(float %x)
//! ```

use spivot_common::conventions::SpecialVariable;
use spivot_common::{Error, Result, mangle};
use spivot_llvm::handle::Table;
use spivot_llvm::ir::{Flags, Function, FunctionId, Module, display};

/// The functions that have an approximation on Vulkan.
const APPROXIMATED: [&str; 11] = ["sin", "cos", "tan", "exp", "exp2", "exp10", "log", "log2", "log10", "powr", "rsqrt"];

/// `chosen` has the kernels that the user has named.
pub fn before_opencl(module: &mut Module, chosen: &[String]) -> Result<()> {
    mark_approximations(module);
    leave_structors(module, chosen)
}

/// SPIR-V has `afn` only as a part of `fast`. On these calls the other flags change nothing for Vulkan.
fn mark_approximations(module: &mut Module) {
    let has_approximation = |function: &Function| {
        let name = display(&function.name);
        let name =
            name.strip_prefix("llvm.").map_or(mangle::identifier(&name), |rest| rest.split('.').next().unwrap_or(rest));
        function.is_declaration()
            && APPROXIMATED.contains(&name.trim_start_matches("__spirv_ocl_").trim_end_matches('f'))
    };
    let is_listed: Table<FunctionId, bool> = module.functions.items().iter().map(has_approximation).collect();
    for id in module.functions.handles() {
        let mut body = std::mem::take(&mut module.functions[id].body);
        for call in body.all_mut().iter_mut().filter(|it| it.flags.contains(Flags::APPROXIMATE)) {
            if module.called_by(call).is_some_and(|callee| is_listed[callee]) {
                call.flags |= Flags::FAST;
            }
        }
        module.functions[id].body = body;
    }
}

/// No driver runs a constructor or a destructor, so the user must choose each as a kernel, for the host to launch. This
/// takes them off their lists.
fn leave_structors(module: &mut Module, chosen: &[String]) -> Result<()> {
    for list in [SpecialVariable::Constructors, SpecialVariable::Destructors] {
        for function in list.entries(module).filter_map(|entry| module.direct_callee((*entry.get(1)?).into())) {
            // A plain function gives its name to the kernel that is made of it, and gets a suffix.
            let name = display(&module.functions[function].name);
            if !chosen
                .iter()
                .any(|kernel| name.strip_prefix(kernel).is_some_and(|rest| rest.is_empty() || rest.starts_with('.')))
            {
                return Err(Error::unsupported(format!(
                    "`{name}` is a constructor or destructor, and Vulkan runs none"
                ))
                .with_help("name each one with --kernel, beside the other kernels, and launch it yourself"));
            }
        }
        for variable in module.variables.items_mut().iter_mut().filter(|it| *it.name == *list.name().as_bytes()) {
            variable.initializer = Some(module.constants.null(&module.types, variable.ty));
        }
    }
    Ok(())
}
