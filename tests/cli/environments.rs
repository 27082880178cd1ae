//! `--env` and `--features`, and the environment that `spivot info` names.

use serde_json::{Value, json};

use crate::{Sandbox, assert_has};

/// A feature, the earliest environment that may have it, and code that needs it and nothing else.
const NEEDS: &[(&str, &str, &str)] = &[
    ("cl_khr_fp64", "opencl1.2", "(global double *p) { *p += 1; }"),
    ("cl_khr_fp16", "opencl1.2", "(global half *p) { *p += 1; }"),
    ("cl_khr_int64_base_atomics", "opencl1.2", "(global atomic_long *p) { ADD(p, relaxed, work_group); }"),
    ("__opencl_c_images", "opencl1.2", "(image2d_t image, global int *p) { *p = get_image_width(image); }"),
    (
        "__opencl_c_read_write_images",
        "opencl2.0",
        "(read_write image1d_t it) { write_imagei(it, 0, read_imagei(it, 1)); }",
    ),
    ("cl_khr_3d_image_writes", "opencl1.2", "(write_only image3d_t it) { write_imagei(it, (int4)0, (int4)1); }"),
    ("cl_khr_depth_images", "opencl1.2", "(image2d_depth_t it, global float *p) { *p = read_imagef(it, (int2)0); }"),
    (
        "cl_khr_mipmap_image",
        "opencl1.2",
        "(image1d_t it, sampler_t s, global int4 *p) { *p = read_imagei(it, s, 0.f, 2.f); }",
    ),
    ("__opencl_c_program_scope_global_variables", "opencl2.0", "(global int *p) { static global int n; *p = n++; }"),
    ("__opencl_c_atomic_scope_device", "opencl2.0", "(global atomic_int *p) { atomic_work_item_fence(2, 4, 2); }"),
    ("__opencl_c_atomic_order_seq_cst", "opencl2.0", "(global atomic_int *p) { ADD(p, seq_cst, work_group); }"),
    ("__opencl_c_work_group_collective_functions", "opencl2.0", "(global int *p) { *p = work_group_reduce_add(*p); }"),
    ("__opencl_c_subgroups", "opencl1.2", "(global int *p) { *p = sub_group_reduce_add(*p); }"),
    ("__opencl_c_subgroups", "opencl1.2", "(global int *p) { *p = get_sub_group_id(); }"),
    ("cl_khr_subgroup_shuffle", "opencl1.2", "(global int *p) { *p = sub_group_shuffle(*p, 1); }"),
];

fn compiled(code: &str) -> Sandbox {
    let it = Sandbox::new();
    let add =
        "#define ADD(p, order, scope) atomic_fetch_add_explicit(p, 1, memory_order_##order, memory_scope_##scope)";
    it.put("k.cl", format!("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n{add}\nkernel void test{code}\n"));
    it.ok("clang-22 --target=spir64 -cl-std=CL3.0 -Dcl_khr_mipmap_image -O2 -g -w -emit-llvm -c k.cl");
    it
}

fn info(it: &Sandbox) -> Value {
    it.ok("spivot info --json k.spv").parse().unwrap()
}

#[test]
fn a_missing_feature_is_named_with_its_place_and_info_finds_it_too() {
    for &(feature, environment, code) in NEEDS {
        let it = compiled(code);
        let implied = format!("--env opencl3.0 --features +{feature},-{feature}");
        it.fails(
            &format!("spivot write k.bc -o k.spv {implied}"),
            &[&format!("--features +{feature} "), "function `test`"],
        );
        it.ok(&format!("spivot write k.bc -o k.spv --debug-info none --env opencl3.0 --features +{feature}"));
        it.module("k.spv");
        let found = info(&it);
        assert!(found["features"].as_array().unwrap().contains(&json!(feature)), "{code}: {found}");
        // An atomic at the work-group's scope is not in OpenCL 1.2.
        assert_eq!(found["environment"], if code.contains("ADD") { "opencl2.0" } else { environment }, "{code}");
    }
}

#[test]
fn a_refusal_names_the_line_though_the_module_would_have_no_debug_information() {
    let it = compiled("(global float *p) {\n  p[0] = 1;\n  p[1] = p[2] * 0.1;\n}");
    it.fails("spivot write k.bc -o k.spv --env opencl1.2 --features -cl_khr_fp64", &["`double`", "k.cl:5:"]);
    it.fails("spivot llvm-spirv k.bc --env=opencl2.2 --features -cl_khr_fp64", &["removed from opencl2.2", "k.cl:5:"]);
}

#[test]
fn only_opencl_3_lets_the_version_of_spirv_rise() {
    let it = compiled("(global int *p) { *p += 1; }");
    for (flags, version) in [
        ("--env opencl1.2", "1.0"),
        ("--env opencl2.0 --max-version 1.4", "1.0"),
        ("--env opencl3.0", "1.0"),
        ("--max-version 1.4 --env opencl3.0", "1.4"),
    ] {
        it.ok(&format!("spivot write k.bc -o k.spv --debug-info none --keep-hints {flags}"));
        assert_eq!(info(&it)["version"], version, "{flags}");
    }
    assert_eq!((&info(&it)["environment"], &info(&it)["features"]), (&json!("opencl3.0"), &json!([])));
}

#[test]
fn recursion_is_in_no_environment() {
    let it = Sandbox::new();
    it.put(
        "k.cl",
        "int down(int n) { return n ? down(n - 1) : 0; }\nkernel void test(global int *p) { *p = down(*p); }",
    );
    it.ok("clang-22 --target=spir64 -O0 -emit-llvm -c k.cl; spivot write k.bc -o k.spv 2>warnings");
    assert_has(&it.ok("spivot info k.spv"), &["environment: none (recursion"]);
    it.fails("spivot write k.bc -o other.spv --env opencl2.2", &["recursion", "function `down`"]);
}

#[test]
fn constructors_are_in_opencl_2_2_alone() {
    let it = Sandbox::new();
    it.put(
        "k.clcpp",
        "struct S { int n; S() { n = get_work_dim(); } } s;\nkernel void test(global int *p) { *p = s.n; }",
    );
    it.ok("clang-22 --target=spir64 -O2 -emit-llvm -c k.clcpp -o k.bc; spivot write k.bc -o k.spv --env opencl2.2");
    assert_eq!(info(&it)["environment"], "opencl2.2");
    it.fails("spivot write k.bc -o other.spv --env opencl2.0", &["constructor", "--env opencl2.2"]);
}

#[test]
fn a_devices_own_list_is_taken() {
    let it = Sandbox::new();
    it.put("k.cl", "kernel void test(global double *p) { *p *= 3; }");
    let write = "clang-22 --target=spir64 -O2 -emit-llvm -c k.cl -o - | spivot write - -o k.spv --env opencl3.0";
    let others = "cl_khr_icd  cl_nv_pragma_unroll cl_intel_subgroups_short __opencl_c_ext_fp32_global_atomic_add ";
    it.fails(&format!("{write} --features '{others}'"), &["cl_khr_fp64"]);
    it.ok(&format!("{write} --features '{others} cl_khr_fp64'"));
}

#[test]
fn a_refusal_lists_every_missing_feature() {
    let it = Sandbox::new();
    it.put(
        "k.cl",
        "constant int table[2] = {3, 5};
        kernel void test(global double *p, global atomic_int *count, local double *tile, read_only image2d_t image) {
          double *either = get_image_width(image) ? (double *)p : (double *)tile;
          *either = sub_group_shuffle(table[atomic_fetch_add(count, 1)], 1);
        }",
    );
    it.ok("clang-22 --target=spir64 -cl-std=CL2.0 -O2 -emit-llvm -c k.cl");
    let write = "spivot write k.bc -o k.spv --env opencl3.0";
    let parts = ["generic_address_space", "cl_khr_fp64", "__opencl_c_images", "seq_cst", "!global_variables"];
    let message = it.fails(write, &parts);
    let flags = message.split("--features ").nth(1).unwrap().split(' ').next().unwrap();
    it.ok(&format!("{write} --features {flags}"));
}

#[test]
fn a_shader_is_in_no_environment() {
    let it = Sandbox::new();
    it.assemble("shader.spv", "OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450");
    it.assemble("logical.spv", "OpCapability Kernel OpCapability Linkage OpMemoryModel Logical OpenCL");
    for name in ["shader", "logical"] {
        assert_has(&it.ok(&format!("spivot info {name}.spv")), &["environment: none (the memory model"]);
    }
}

#[test]
fn mistaken_names_are_refused() {
    let it = Sandbox::new();
    for (flags, part) in [
        ("--env opencl1.1", "give one of opencl1.2, opencl2.0"),
        ("--env opencl3.0 --features +cl_khr_fp46", "the nearest name is `cl_khr_fp"),
        ("--env opencl3.0 --features cl_khr_doubles", "unknown feature"),
        ("--env opencl3.0 --features cl_intel_subgroup", "the nearest name is `cl_intel_subgroups`"),
        ("--features +cl_khr_fp64", "pass --env too"),
    ] {
        it.fails(&format!("spivot write saxpy.ll -o out.spv {flags}"), &[part]);
    }
}
