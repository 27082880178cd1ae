//! Large inputs take other paths than small ones, and give the same.

use crate::{Sandbox, assert_has};

/// OpenCL C whose functions each bring types, constants, metadata and builtins of their own. They have enough code to
/// be worth a thread's copy of those, and for threads in every phase.
fn many_functions() -> String {
    let code = "out[1] += out[2] * out[3];".repeat(40);
    let function = |n: usize| {
        format!(
            "struct S{n} {{ char tag[{n} + 1]; float4 value; }};
            constant int table{n}[] = {{ {n}, 1, 2 }};
            __attribute__((noinline)) float f{n}(global struct S{n} *s, int i) {{ return sin(s[i].value.y) * {n}.5f; }}
            kernel void k{n}(global struct S{n} *s, global float *out, read_only image2d_t image, sampler_t how) {{
              _Pragma(\"nounroll\") for (int i = 0; i < get_global_id(0); i++) out[i] += f{n}(s, table{n}[i]);
              out[{n}] = read_imagef(image, how, (int2)({n}, 1)).x; {code}
            }}\n"
        )
    };
    (0..300).map(function).collect()
}

#[test]
fn any_number_of_threads_and_text_give_the_same_bytes() {
    let it = Sandbox::new();
    it.put("many.cl", many_functions());
    for compile in ["clang-22 -O2", "clang-22 -O0", "clang-19 -O2 -g", "clang-15 -O2"] {
        it.ok(&format!("{compile} --target=spir64 -cl-std=CL2.0 -w -emit-llvm -c many.cl; llvm-dis-22 many.bc"));
        assert!(it.get("many.bc").len() > 64 << 10);
        it.ok("spivot write many.ll -o text.spv");
        assert_has(&it.module("text.spv"), &["\"k149\""]);
        for threads in [1, 2, 3, 8] {
            it.ok(&format!("spivot write many.bc -o {threads}.spv -j{threads}; cmp text.spv {threads}.spv"));
        }
    }
}

#[test]
fn large_modules_get_threads_and_small_ones_none() {
    let it = Sandbox::new();
    it.put("many.cl", many_functions());
    it.ok("clang-22 --target=spir64 -cl-std=CL2.0 -O0 -w -emit-llvm -c many.cl");
    let times = it.ok("spivot write many.bc -o m.spv -j2 --time 2>&1; spivot read m.spv -o m.bc -j2 --time 2>&1");
    for phase in ["decode", "verify", "lower", "assemble", "build", "serialize"] {
        assert_has(&times, &[&format!("{phase} on 2 threads")]);
    }
    let times = it.ok("spivot write saxpy.ll -o m.spv -j8 --time 2>&1; spivot read m.spv -o m.bc -j8 --time 2>&1");
    assert_has(&times, &["lower\n", "build\n", "!threads"]);
}

#[test]
fn reading_gives_the_same_bytes_on_any_number_of_threads() {
    let it = Sandbox::new();
    it.put("many.cl", many_functions());
    it.ok("clang-22 --target=spir64 -cl-std=CL2.0 -O0 -g -w -emit-llvm -c many.cl");
    for format in ["ocl-100", "nonsemantic-shader-200"] {
        it.ok(&format!("spivot write many.bc -o m.spv --debug-info {format}"));
        for flags in ["--builtins cl2.0", "--builtin-globals", "--mangling none"] {
            it.ok(&format!("for n in 1 2 5; do spivot read m.spv -o $n.bc -j$n {flags}; cmp 1.bc $n.bc; done"));
        }
    }
}

#[test]
fn a_large_module_reports_its_first_error_whatever_the_threads() {
    let it = Sandbox::new();
    let function = |n| {
        let (first, second) = if n == 700 || n == 2900 { ("%b", "%x") } else { ("%x", "%a") };
        format!("define i32 @f{n}(i32 %x) {{\n%a = add i32 {first}, {n}\n%b = mul i32 {second}, 3\nret i32 %b\n}}\n")
    };
    let layout = "target datalayout = \"e-i64:64\"\ntarget triple = \"spir64\"\n";
    it.put("bad.ll", layout.to_owned() + &(0..3000).map(function).collect::<String>());
    it.ok("llvm-as-22 --disable-verify bad.ll");
    assert!(it.get("bad.bc").len() > 64 << 10);
    for threads in [1, 4] {
        it.fails(
            &format!("spivot write bad.bc -o bad.spv -j{threads}"),
            &["not defined on every path", "in function `f700`"],
        );
    }
}

#[test]
fn many_threads_need_at_most_twice_the_memory_of_one() {
    let it = Sandbox::new();
    it.put("many.cl", many_functions());
    it.ok("clang-22 --target=spir64 -cl-std=CL2.0 -O0 -w -emit-llvm -c many.cl");
    let peak = |threads: u32| {
        let kibibytes = it.ok(&format!("env time --format=%M spivot write many.bc -o m.spv -j{threads} 2>&1"));
        kibibytes.trim().parse::<u64>().unwrap()
    };
    assert!(peak(64) <= 2 * peak(1));
}

#[test]
fn a_small_job_runs_under_a_small_limit_on_address_space() {
    Sandbox::new().ok("ulimit -v 200000; spivot write saxpy.ll -o m.spv; spivot read m.spv -o m.bc");
}
