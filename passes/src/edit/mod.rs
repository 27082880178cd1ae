//! What many passes do to a module or to a function.

mod constants;
mod functions;
mod locations;

pub use self::constants::{apply_counterparts, members, replace_constants};
pub use self::functions::{
    add_internal_function, add_variable, append_parameter, call_as, callee_at, copy_bytes, declare_intrinsic, forward,
    outline, pass_last,
};
pub use self::locations::{Inlining, give_own_subprogram};
