//! What the passes for Vulkan know beside the module.

use std::path::PathBuf;

use spivot_common::consumer::vulkan::Vulkan;

pub struct Settings {
    pub device: Vulkan,
    pub libclc: Libclc,
    /// The most threads to use; 0 stands for all cores.
    pub threads: usize,
}

/// libclc's bitcode for `nvptx64--`, which has the precise math functions.
pub enum Libclc {
    Given {
        name: String,
        bytes: Vec<u8>,
    },
    /// The first of these files that exists is read, if a module needs it.
    Files(Vec<PathBuf>),
}
