//! Calls on matrices that would make an invalid module.

use crate::Sandbox;

const SUM: &str = r#"target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2)"#;
const FIRST: &str = r#"target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 0)"#;
const SECOND: &str = r#"target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 1)"#;

/// Each argument is a type and a value.
fn refuses(result: &str, instruction: &str, arguments: &[(&str, &str)], reason: &str) {
    let types: Vec<_> = arguments.iter().map(|(ty, _)| *ty).collect();
    let passed: Vec<_> = arguments.iter().map(|(ty, value)| format!("{ty} {value}")).collect();
    let it = Sandbox::new();
    it.put(
        "call.ll",
        format!(
            "target triple = \"spir64\"\ndeclare {result} @__spirv_{instruction}({})\n\
             define spir_kernel void @test(i32 %n) {{\n call {result} @__spirv_{instruction}({})\n ret void\n}}",
            types.join(", "),
            passed.join(", ")
        ),
    );
    it.fails("spivot write call.ll -o call.spv --ext=+all", &[reason]);
}

#[test]
fn a_matrix_has_a_scope_a_size_and_a_use() {
    for (parameters, reason) in [
        ("float, 1, 8, 8, 2", "impossible parameters"),
        ("float, 3, 0, 8, 2", "impossible parameters"),
        ("float, 3, 8, 8, 3", "impossible parameters"),
        ("float, 2, 8, 8, 2", "reqd_work_group_size"),
    ] {
        let matrix = format!("target(\"spirv.CooperativeMatrixKHR\", {parameters})");
        refuses(&matrix, "CompositeConstruct", &[("float", "0.0")], reason);
    }
}

#[test]
fn an_access_has_a_layout_a_stride_and_plain_memory_operands() {
    for (numbers, reason) in [
        (&["0"][..], "integer stride"),
        (&["%n", "8"], "constant int layout"),
        (&["7", "8"], "its layout must be"),
        (&["0", "8", "2", "3"], "power of two"),
        (&["0", "8", "32"], "its memory operands"),
    ] {
        let mut arguments = vec![("ptr addrspace(1)", "null")];
        arguments.extend(numbers.iter().map(|&number| ("i32", number)));
        refuses(SUM, "CooperativeMatrixLoadKHR", &arguments, reason);
    }
    let store = [("ptr addrspace(2)", "null"), (SUM, "poison"), ("i32", "0"), ("i32", "8")];
    refuses("void", "CooperativeMatrixStoreKHR", &store, "constant memory");
}

#[test]
fn a_product_has_factors_that_suit_its_operands() {
    let product = |first, operands| [(first, "poison"), (SECOND, "poison"), (SUM, "poison"), ("i32", operands)];
    refuses(SUM, "CooperativeMatrixMulAddKHR", &product(SECOND, "0"), "the uses");
    refuses(SUM, "CooperativeMatrixMulAddKHR", &product(FIRST, "1"), "says signed");
    refuses(SUM, "CooperativeMatrixMulAddKHR", &product(FIRST, "64"), "short for bfloat16");
    refuses(SUM, "CooperativeMatrixMulAddKHR", &product(FIRST, "512"), "cannot be 512");
}

#[test]
fn tiles_have_constant_shapes() {
    let product = [("i32", "%n"), ("i32", "0"), ("i32", "0"), ("i32", "0")];
    refuses("i32", "SubgroupMatrixMultiplyAccumulateINTEL", &product, "(constant int, numbers");
    refuses("void", "Subgroup2DBlockPrefetchINTEL", &[("i32", "1"); 9], "global pointer");
}
