//! LLVM IR as plain Rust data, with no use of LLVM itself.
//!
//! [`ir`] holds a module in one form, which is LLVM 22's. [`bitcode::read`] and [`text`] upgrade every release to that form, and
//! [`downgrade`] turns it into the form of the release that [`bitcode::write`] or [`print`] is asked for. So the code
//! that uses this crate never asks which release it has.

#![forbid(unsafe_code)]

pub mod analysis;
pub mod bitcode;
pub mod bitstream;
pub mod builder;
mod downgrade;
mod error;
pub mod fold;
pub mod handle;
pub mod handle_types;
pub mod inline;
pub mod intrinsics;
pub mod ir;
pub mod layout;
pub mod loading;
pub mod metadata;
pub mod parallel;
pub mod print;
mod release;
mod renaming;
pub mod room;
pub mod rules;
mod spelling;
pub mod text;
mod usage;
pub mod verify;

pub use downgrade::downgrade;
pub use error::{Error, Fault, Result};
pub use release::{Feature, Release};
