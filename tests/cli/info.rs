//! `spivot info`.

use pretty_assertions::assert_eq;
use serde_json::json;

use crate::{Sandbox, assert_has};

#[test]
fn text_shows_what_a_driver_must_provide() {
    let expected = "\
SPIR-V 1.2, Physical64 OpenCL
environment: opencl2.2
optional features:
  cl_khr_spirv_no_integer_wrap_decoration
capabilities:
  Addresses
  Linkage
  Kernel
  Int64
extensions:
  SPV_KHR_no_integer_wrap_decoration
instruction sets:
  OpenCL.std
kernels:
  test(global i32x4* out) [LocalSize 1 1 1]
specialization constants:
  3: i32 count = 4
  1: f32 = 0.5
  7: i1 = 1
  8: i64 = 21474836480
unresolved imports:
  function report
";
    assert_eq!(Sandbox::new().ok("spivot info specialized.spv"), expected);
}

#[test]
fn json_has_the_same_facts() {
    let info: serde_json::Value = Sandbox::new().ok("spivot info --json - < specialized.spv").parse().unwrap();
    let arguments = json!([{ "name": "out", "type": "global i32x4*" }]);
    assert_eq!(info["version"], "1.2");
    assert_eq!(info["extensions"], json!(["SPV_KHR_no_integer_wrap_decoration"]));
    assert_eq!(
        info["kernels"],
        json!([{ "name": "test", "arguments": arguments, "execution_modes": ["LocalSize 1 1 1"] }])
    );
    assert_eq!(info["spec_constants"][1], json!({ "id": 1, "name": null, "type": "f32", "size": 4, "default": "0.5" }));
    assert_eq!(info["imports"], json!([{ "name": "report", "kind": "function" }]));
}

#[test]
fn arguments_have_opencl_types_and_builtins_are_no_imports() {
    let it = Sandbox::new();
    it.put(
        "blur.cl",
        "kernel void blur(read_only image2d_array_t image, sampler_t s, local short2 *tile, constant float *weights) {
           tile[get_local_id(0)] = (short2)(read_imagef(image, s, (int4)0).x * *weights);
         }",
    );
    let info = it.ok("clang-22 --target=spir64 -O2 -emit-llvm -c blur.cl -o - | spivot write - -o - | spivot info -");
    assert_has(&info, &["blur(read_only image2D_array", "sampler", "local i16x2*", "constant f32*", "imports: none"]);
    it.fails("spivot info saxpy.ll", &["not a SPIR-V module", "--> saxpy.ll"]);
}
