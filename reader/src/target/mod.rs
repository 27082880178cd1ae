//! Turns the IR for SPIR into IR for a GPU, for other address spaces, or for some of its kernels.
//!
//! `select` drops what is not wanted. `builtins` and `kernels` add code, still in SPIR's address spaces, and `relocate`
//! then moves all of it to those that `spaces` gives.

mod builtins;
mod initializers;
mod kernels;
mod refusals;
mod relocate;
mod select;
mod spaces;
mod table;

use spivot_common::Result;
use spivot_llvm::build::Builder;
use spivot_llvm::ir::Module;

use self::builtins::Definer;
use self::spaces::Spaces;
use self::table::Driver;
pub use self::table::Target;
use crate::Options;

pub fn is_wanted(options: &Options) -> bool {
    options.target.is_some()
        || !options.kernels.is_empty()
        || !options.address_spaces.is_empty()
        || options.function_space.is_some()
}

pub fn retarget(mut module: Module, options: &Options) -> Result<Module> {
    let mut kept = select::keep(&mut module, &options.kernels)?;
    let spaces = match options.target {
        None => Spaces::of_options(&module, options)?,
        Some(target) => {
            refusals::check_module(&module, &kept, target)?;
            refusals::check_structors(&module, target, &options.kernels)?;
            let builder = Builder::for_module(module);
            let definer = Definer { b: &builder, target, release: options.release };
            if !options.has_chosen_builtins {
                definer.define_all()?;
                refusals::check_handles(&builder.module(), target)?;
            }
            kernels::adapt_kernels(&definer)?;
            module = builder.finish();
            kept = select::keep(&mut module, &[])?;
            kernels::set_conventions(&mut module, target);
            if target.driver != Driver::Hsa {
                initializers::fill_vectors(&mut module);
            }
            Spaces::of_target(target, &module, &kept, options)?
        }
    };
    relocate::relocate(&mut module, &spaces, &kept)?;
    Ok(module)
}
