//! Every rewrite from LLVM IR to LLVM IR, of both directions.
//!
//! The folders stand in layers, and each imports only those before it:
//!
//! - `manager` holds a module with its [`Survey`], and runs a list of passes.
//! - `edit` has what many passes do to a function, and `link` joins and trims modules.
//! - `simplify` promotes variables and inlines calls, for the passes that need that.
//! - `builtins` gives code to the instructions of SPIR-V that LLVM lacks.
//! - `for_spirv` and `for_vulkan` have the writer's passes, and `from_spirv` and `for_gpu` the reader's.

#![forbid(unsafe_code)]

mod builtins;
pub mod edit;
pub mod for_gpu;
pub mod for_spirv;
pub mod for_vulkan;
pub mod from_spirv;
pub mod link;
mod manager;
mod simplify;

pub use manager::{Arithmetic, Selection, Survey, locate};
pub use simplify::has_default_flags;
