//! Runs launches on Vulkan, with the host of `examples/vulkan`.

use spivot_vulkan_example::{Argument, Device};

use crate::Failure;
use crate::opencl::Launch;

pub fn open() -> Result<Device, Failure> {
    Device::open().map_err(|error| format!("{error}; run scripts/setup.sh test"))
}

/// Gives the output words of each launch.
pub fn execute(device: &Device, module: &[u8], launches: &[Launch]) -> Result<Vec<Vec<u32>>, Failure> {
    let (mut program, mut outputs) = (device.load(module).map_err(|error| error.to_string())?, Vec::new());
    for launch in launches {
        let mut output = vec![0; 4 * launch.output_words];
        let mut input: Vec<u8> = launch.input.iter().flat_map(|word| word.to_le_bytes()).collect();
        let mut arguments = [Argument::Buffer(&mut output), Argument::Buffer(&mut input)];
        let outcome = program.run(&launch.kernel, &mut arguments, launch.work_items as u32, launch.work_groups as u32);
        outcome.map_err(|error| format!("running failed: {error}"))?;
        outputs.push(output.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect());
    }
    Ok(outputs)
}
