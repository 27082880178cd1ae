//! Compiles a formula in postfix notation to a kernel that applies it to each word of a buffer.
//!
//! Usage: `formula "x x * 1 +" kernel.spv`

use std::error::Error;
use std::{env, fs};

use inkwell::AddressSpace;
use inkwell::context::Context;
use inkwell::module::Module;
use inkwell::targets::TargetTriple;
use spivot::WriteOptions;

const SPIR_FUNCTION: u32 = 75;
const SPIR_KERNEL: u32 = 76;
const GLOBAL_SPACE: u16 = 1;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, formula, output] = &env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: formula FORMULA OUTPUT.spv".into());
    };
    let context = Context::create();
    let bitcode = compile(&context, formula)?.write_bitcode_to_memory();
    let module = spivot::write(bitcode.as_slice(), &WriteOptions::new().max_version("1.2")?)?;
    Ok(fs::write(output, module.bytes())?)
}

/// Builds `kernel void apply(global uint *out, global uint *in)`.
fn compile<'c>(context: &'c Context, formula: &str) -> Result<Module<'c>, Box<dyn Error>> {
    let module = context.create_module("formula");
    module.set_triple(&TargetTriple::create("spir64-unknown-unknown"));
    let (word, buffer) = (context.i32_type(), context.ptr_type(AddressSpace::from(GLOBAL_SPACE)));

    let global_id = module.add_function("_Z13get_global_idj", context.i64_type().fn_type(&[word.into()], false), None);
    global_id.set_call_conventions(SPIR_FUNCTION);
    let kernel = module.add_function("apply", context.void_type().fn_type(&[buffer.into(); 2], false), None);
    kernel.set_call_conventions(SPIR_KERNEL);

    let builder = context.create_builder();
    builder.position_at_end(context.append_basic_block(kernel, "entry"));
    let call = builder.build_call(global_id, &[word.const_zero().into()], "index")?;
    call.set_call_convention(SPIR_FUNCTION);
    let index = call.try_as_basic_value().unwrap_basic().into_int_value();
    // SAFETY: a pointer to words takes one index.
    let element = |argument: usize| unsafe {
        builder.build_gep(word, kernel.get_params()[argument].into_pointer_value(), &[index], "element")
    };
    let x = builder.build_load(word, element(1)?, "x")?.into_int_value();

    let mut stack = Vec::new();
    for token in formula.split_whitespace() {
        let value = match token {
            "x" => x,
            "+" | "*" => {
                let (right, left) = stack.pop().zip(stack.pop()).ok_or("an operator lacks an operand")?;
                if token == "+" {
                    builder.build_int_add(left, right, "")?
                } else {
                    builder.build_int_mul(left, right, "")?
                }
            }
            number => word.const_int(number.parse()?, false),
        };
        stack.push(value);
    }
    builder.build_store(element(0)?, stack.pop().ok_or("the formula is empty")?)?;
    builder.build_return(None)?;
    Ok(module)
}
