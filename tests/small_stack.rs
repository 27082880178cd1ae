//! The library is called from a thread with little stack, on inputs at each stated limit on nesting.

use spivot::{ReadOptions, WriteOptions};

const STACK_BYTES: usize = 256 << 10;

fn on_small_stack(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work).unwrap().join().unwrap();
}

/// A module that exports a variable whose type and content are structs nested so deep.
fn nested_structs(depth: u32) -> Vec<u8> {
    let variable = 2 * depth + 4;
    let mut words = vec![0x0723_0203, 0x1_0000, 0, variable + 1, 0];
    let mut add = |op: u32, operands: &[u32]| {
        words.push((operands.len() as u32 + 1) << 16 | op);
        words.extend(operands);
    };
    for capability in [4, 5, 6] {
        add(17, &[capability]);
    }
    add(14, &[2, 2]);
    add(71, &[variable, 41, u32::from(b'v'), 0]);
    add(21, &[1, 32, 0]);
    add(43, &[1, 2, 7]);
    for ty in (1..=depth).map(|level| 2 * level + 1) {
        add(30, &[ty, ty - 2]);
        add(44, &[ty, ty + 1, ty - 1]);
    }
    add(32, &[variable - 1, 5, variable - 3]);
    add(59, &[variable - 1, variable, 5, variable - 2]);
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

#[test]
fn the_deepest_module_is_read() {
    on_small_stack(|| {
        let module = nested_structs(4090);
        for options in [ReadOptions::new(), ReadOptions::new().target("nvptx64-nvidia-cuda").unwrap()] {
            let text = spivot::read(&module, &options.text(true)).unwrap().into_bytes();
            assert!(String::from_utf8(text).unwrap().contains("i32 7"));
        }
        assert_eq!(spivot::diff(&module, &module).unwrap(), None);
    });
}

#[test]
fn the_deepest_types_and_constants_are_written() {
    on_small_stack(|| {
        let ty = format!("{}i24{}", "{".repeat(253), "}".repeat(253));
        let mut number = "i64 ptrtoint (ptr addrspace(1) @g to i64)".to_owned();
        for level in 0..295 {
            number = format!("i64 {} ({number}, i64 {})", ["add", "xor"][level % 2], level + 1);
        }
        let ir = format!(
            "target triple = \"spir64\"\n@g = addrspace(1) global {ty} zeroinitializer
            define spir_kernel void @k(ptr addrspace(1) %p) {{
            %x = load {ty}, ptr addrspace(1) @g\nstore {ty} %x, ptr addrspace(1) %p
            store {number}, ptr addrspace(1) %p\nret void\n}}"
        );
        let module = spivot::write(ir.as_bytes(), &WriteOptions::new()).unwrap();
        assert!(spivot::disassemble(module.bytes()).unwrap().contains("OpBitwiseXor"));
        assert!(spivot::read(module.bytes(), &ReadOptions::new()).is_ok());
    });
}
