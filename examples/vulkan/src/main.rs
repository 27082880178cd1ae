//! Translates a kernel for Vulkan, and runs it on the first device.

use spivot::WriteOptions;
use spivot_vulkan_example::{Argument, Device, Result};

fn main() -> Result<()> {
    let module = spivot::write(include_bytes!("../../saxpy.ll"), &WriteOptions::new().environment("vulkan1.3")?)?;
    print!("{}", spivot::info(module.bytes())?);

    let bytes = |numbers: [f32; 4]| numbers.iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<_>>();
    let (mut x, mut y) = (bytes([1.0, 2.0, 3.0, 4.0]), bytes([10.0; 4]));
    let mut arguments = [Argument::Buffer(&mut y), Argument::Buffer(&mut x), Argument::Value(&2f32.to_le_bytes())];
    Device::open()?.load(module.bytes())?.run("saxpy", &mut arguments, 4, 1)?;
    println!("{:?}", y.as_chunks().0.iter().map(|&number| f32::from_le_bytes(number)).collect::<Vec<_>>());
    Ok(())
}
