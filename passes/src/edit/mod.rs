//! What many passes do to a module or to a function.

mod constants;
mod emitter;
mod expansion;
mod functions;
mod locations;

pub use self::constants::{apply_counterparts, members, replace_constants};
pub use self::emitter::Emitter;
pub use self::expansion::{change_calls, define, expand_calls};
pub use self::functions::{
    add_internal_function, add_variable, append_parameter, call_as, callee_at, copy_bytes, declare_intrinsic, forward,
    outline, pass_last, substitute_parameters,
};
pub use self::locations::{Inlining, give_own_subprogram};
