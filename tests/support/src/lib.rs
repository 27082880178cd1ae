//! What spivot's tests share: the external tools that `scripts/setup.sh test` installs, real releases of LLVM,
//! and an OpenCL runner.

pub mod gpu;
pub mod llvm;
pub mod opencl;
pub mod tools;
mod vulkan;

/// Why a step of a test failed, ready to print.
pub type Failure = String;
