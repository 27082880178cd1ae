//! Builds a kernel with rspirv, and prints it as IR for LLVM 19: `cargo run --example from_rspirv`.

use std::error::Error;

use rspirv::binary::Assemble;
use rspirv::dr::Builder;
use rspirv::spirv::{AddressingModel, Capability, ExecutionModel, FunctionControl, MemoryModel, StorageClass};
use spivot::ReadOptions;

/// The words of `kernel void twice(global uint *value) { *value += *value; }`.
fn build() -> Result<Vec<u32>, rspirv::dr::Error> {
    let mut builder = Builder::new();
    builder.set_version(1, 2);
    builder.capability(Capability::Addresses);
    builder.capability(Capability::Kernel);
    builder.memory_model(AddressingModel::Physical64, MemoryModel::OpenCL);

    let (void, word) = (builder.type_void(), builder.type_int(32, 0));
    let pointer = builder.type_pointer(None, StorageClass::CrossWorkgroup, word);
    let signature = builder.type_function(void, [pointer]);

    let kernel = builder.begin_function(void, None, FunctionControl::NONE, signature)?;
    let address = builder.function_parameter(pointer)?;
    builder.begin_block(None)?;
    let value = builder.load(word, None, address, None, [])?;
    let sum = builder.i_add(word, None, value, value)?;
    builder.store(address, sum, None, [])?;
    builder.ret()?;
    builder.end_function()?;
    builder.entry_point(ExecutionModel::Kernel, kernel, "twice", []);
    Ok(builder.module().assemble())
}

fn translate() -> Result<String, Box<dyn Error>> {
    let bytes: Vec<u8> = build()?.into_iter().flat_map(u32::to_le_bytes).collect();
    let ir = spivot::read(&bytes, &ReadOptions::new().llvm(19)?.text(true))?;
    Ok(String::from_utf8(ir.into_bytes())?)
}

fn main() -> Result<(), Box<dyn Error>> {
    print!("{}", translate()?);
    Ok(())
}

#[test]
fn the_kernel_is_read() {
    let ir = translate().unwrap();
    assert!(
        ir.contains("define spir_kernel void @twice(ptr addrspace(1) %0)") && ir.contains("add i32 %2, %2"),
        "{ir}"
    );
}
