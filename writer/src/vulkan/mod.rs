//! Writes a Vulkan compute module, from IR that [`spivot_passes::for_vulkan`] has prepared.
//!
//! Every value is a list of scalars, and every pointer an integer. The files stand in layers, and each imports only
//! those before it: `words`, `numbers`, `layout` and `instance`; then `function`, which writes a body; then `entry` and
//! `host`, which write what the host calls and what it must know.

mod entry;
mod function;
mod host;
mod instance;
mod layout;
mod numbers;
mod words;

use spivot_common::Result;
use spivot_common::consumer::vulkan::Vulkan;
use spivot_llvm::ir::display;
use spivot_passes::for_vulkan::Program;

use self::instance::{Kernel, Writer};
use self::words::Words;

pub fn write(program: &Program, device: Vulkan) -> Result<Vec<u8>> {
    let (module, words) = (&program.module, Words::new(device));
    let mut writer = Writer::new(program, &words);
    let mut kernels = Vec::new();
    for id in module.functions.handles().filter(|&id| module.functions[id].is_kernel()) {
        let mut kernel = Kernel::new(id);
        function::write_all(&mut writer, &mut kernel)?;
        kernels.push(kernel);
    }
    // The arguments come after what all kernels share, so the entry points wait until that is known.
    let host = host::Host::new(&writer, &kernels);
    for kernel in &kernels {
        let outcome = entry::write(&writer, &host, kernel);
        outcome.map_err(|error| error.in_function(display(&module.functions[kernel.function].name)))?;
    }
    words.finish(writer.synchronizes)
}
