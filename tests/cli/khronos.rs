//! `llvm-spirv`'s command line, as its callers type it.

use spivot_testing::tools::{run, tool};

use crate::{Sandbox, assert_has};

/// The disassembly of `offload.ll`, written with these flags.
fn written(flags: &str) -> String {
    let it = Sandbox::new();
    it.ok(&format!("llvm-as-22 offload.ll; spivot llvm-spirv {flags} offload.bc -o out.spv"));
    it.module("out.spv")
}

fn read(it: &Sandbox, arguments: &str) -> String {
    it.ok(&format!("spivot llvm-spirv -r {arguments} -o - | llvm-dis-22"))
}

#[test]
fn hip() {
    let module = written("--spirv-max-version=1.1 --spirv-ext=+all");
    assert!(module.contains("Version: 1.0") || module.contains("Version: 1.1"), "{module}");
    assert_has(&module, &["OpAtomicFAddEXT"]);
}

#[test]
fn rocm() {
    let flags = "--spirv-max-version=1.6 --spirv-ext=+all --spirv-allow-unknown-intrinsics --spirv-lower-const-expr \
                 --spirv-preserve-auxdata --spirv-debug-info-version=nonsemantic-shader-200";
    assert_has(
        &written(flags),
        &["NonSemantic.Shader.DebugInfo.200", "NonSemantic.AuxData", "vendor-hint", "OpAtomicFAddEXT"],
    );
}

#[test]
fn chipstar() {
    let module =
        written("--spirv-ext=-all,+SPV_INTEL_function_pointers,+SPV_INTEL_subgroups,+SPV_EXT_shader_atomic_float_add");
    let extensions: Vec<_> = module.lines().filter(|line| line.starts_with("OpExtension")).collect();
    assert_eq!(extensions, ["OpExtension \"SPV_EXT_shader_atomic_float_add\""]);
}

#[test]
fn pocl() {
    let it = Sandbox::new();
    let constants = "--spec-const='3:i32:9 1:i32:1069547520 7:i8:0 8:i64:25769803776 3:i32:77 '";
    let ir = read(&it, &format!("--spirv-target-env=CL2.0 {constants} specialized.spv"));
    it.put("specialized.ll", ir);
    assert_has(
        &it.ok("opt-22 -S -passes=instsimplify specialized.ll 2> /dev/null"),
        &["<i32 77, i32 1069547520, i32 0, i32 6>"],
    );
}

#[test]
fn reports_are_those_of_khronos() {
    let it = Sandbox::new();
    for flag in ["--spec-const-info", "--spirv-print-report"] {
        let sorted = |text: String| {
            let mut lines: Vec<_> = text.lines().map(str::to_owned).collect();
            lines.sort();
            lines
        };
        let theirs = run(tool("llvm-spirv-19").arg(flag).arg(it.path("specialized.spv"))).unwrap();
        assert_eq!(sorted(it.ok(&format!("spivot llvm-spirv {flag} specialized.spv"))), sorted(theirs));
    }
}

#[test]
fn flags_follow_llvm_conventions() {
    let it = Sandbox::new();
    it.ok("spivot write offload.ll -o expected.spv --ext=+SPV_EXT_shader_atomic_float_add; ln -s $(which spivot) llvm-spirv-19");
    for line in [
        "spivot llvm-spirv offload.ll -o=out.spv -spirv-ext=+SPV_EXT_shader_atomic_float_add",
        "spivot llvm-spirv --o out.spv -spirv-ext -all,+SPV_EXT_shader_atomic_float_add -- offload.ll",
        "./llvm-spirv-19 -spirv-ext=+all --spirv-ext=-all --spirv-ext +SPV_EXT_shader_atomic_float_add offload.ll -o out.spv",
        "./llvm-spirv-19 -spirv-ext=+SPV_EXT_shader_atomic_float_add -spirv-preserve-auxdata=0 -r=false < offload.ll > out.spv",
        "./llvm-spirv-19 -spirv-ext=+SPV_EXT_shader_atomic_float_add -spirv-mem2reg=false -spirv-debug - -o out.spv < offload.ll",
    ] {
        it.ok(&format!("{line}; cmp out.spv expected.spv; rm out.spv"));
    }
    assert_has(&it.ok("./llvm-spirv-19 --version"), &["spivot", "LLVM version 19."]);
    assert_has(&it.ok("./llvm-spirv-19 -help"), &["--spirv-target-env"]);
}

#[test]
fn response_files_hold_arguments_and_further_files() {
    let it = Sandbox::new();
    it.put("outer", "-o 'with space.spv'\n@inner");
    it.put("inner", "offload.ll --spirv-error-handling=ignore");
    it.ok("spivot llvm-spirv offload.ll -o expected.spv; spivot llvm-spirv @outer; cmp 'with space.spv' expected.spv");
    it.put("endless", "@endless");
    it.fails("spivot llvm-spirv @endless", &["response file `endless`", "without end"]);
    it.put("open", "'offload.ll");
    it.fails("spivot llvm-spirv @open", &["a quote is not closed"]);
    it.fails("spivot llvm-spirv @missing", &["@missing"]);
    it.fails("spivot llvm-spirv --spirv-error-handling=ignore -r offload.ll", &["not a SPIR-V module"]);
}

#[test]
fn the_output_is_named_after_the_input() {
    let it = Sandbox::new();
    it.ok("llvm-as-22 saxpy.ll -o a.b.bc; spivot llvm-spirv a.b.bc; rm a.b.bc; spivot llvm-spirv -r a.b.spv");
    assert_has(&it.module("a.b.spv"), &["OpEntryPoint Kernel"]);
    assert_has(&it.ok("llvm-dis-22 < a.b.bc"), &["@saxpy("]);
    // The default name of this output is the input's own.
    it.ok("cp saxpy.ll misnamed.spv");
    it.fails("spivot llvm-spirv misnamed.spv", &["overwrite the input", "-o"]);
    it.ok("cmp saxpy.ll misnamed.spv");
}

#[test]
fn wrap_flags_are_kept_where_the_version_allows() {
    let it = Sandbox::new();
    it.put("next.ll", "target triple = \"spir64\"\ndefine i32 @next(i32 %a) {\n%b = add nsw i32 %a, 1\nret i32 %b\n}");
    it.ok("spivot llvm-spirv next.ll; spivot llvm-spirv next.ll -o old.spv --spirv-max-version=1.3");
    assert_has(&it.module("next.spv"), &["Version: 1.4", "NoSignedWrap"]);
    assert_has(&it.module("old.spv"), &["Version: 1.0", "!NoSignedWrap"]);
}

#[test]
fn flags_of_the_writer_take_effect() {
    for (flags, parts) in [
        (
            "",
            &[
                " mad ",
                "OpAtomicCompareExchange",
                "OpenCL.DebugInfo.100",
                "!ContractionOff",
                "!AuxData",
                "!kernel_arg_type",
            ][..],
        ),
        ("--spirv-fp-contract=off", &["ContractionOff"]),
        ("--spirv-ext-inst=OpenCL.std", &[" mad "]),
        ("--spirv-ext-inst=none", &["OpFMul", "! mad "]),
        ("--spirv-replace-fmuladd-with-ocl-mad=false", &["OpFMul", "! mad "]),
        ("--preserve-ocl-kernel-arg-type-metadata-through-string", &["kernel_arg_type.test.weight_t*,weight_t,"]),
        ("--spirv-debug-info-version=nonsemantic-shader-100", &["NonSemantic.Shader.DebugInfo.100"]),
    ] {
        assert_has(&written(flags), parts);
    }
    assert_has(&Sandbox::new().ok("spivot llvm-spirv --spirv-tools-dis saxpy.ll -o -"), &["OpEntryPoint Kernel"]);
}

#[test]
fn flags_of_the_reader_take_effect() {
    let it = Sandbox::new();
    it.ok("spivot llvm-spirv saxpy.ll; spivot llvm-spirv offload.ll --preserve-ocl-kernel-arg-type-metadata-through-string");
    for (arguments, parts) in [
        ("saxpy.spv", &["@_Z13get_global_idj(", "!kernel_arg_name"][..]),
        ("saxpy.spv --spirv-target-env=SPV-IR", &["@_Z33__spirv_BuiltInGlobalInvocationIdi("]),
        (
            "saxpy.spv --spirv-target-env=SPV-IR --spirv-builtin-format=global",
            &["@__spirv_BuiltInGlobalInvocationId ="],
        ),
        ("specialized.spv --spirv-gen-kernel-arg-name-md", &["kernel_arg_name", "{!\"out\"}"]),
        (
            "offload.spv --spirv-target-env=CL2.0 --preserve-ocl-kernel-arg-type-metadata-through-string",
            &["{!\"weight_t*\", !\"weight_t\"}"],
        ),
    ] {
        assert_has(&read(&it, arguments), parts);
    }
}

#[test]
fn reading_obeys_restrictions() {
    let it = Sandbox::new();
    it.ok("spivot llvm-spirv -r --spirv-ext=+SPV_KHR_fma --spirv-max-version=1.2 specialized.spv -o /dev/null");
    it.fails(
        "spivot llvm-spirv -r --spirv-ext=-all specialized.spv",
        &["--spirv-ext=+SPV_KHR_no_integer_wrap_decoration"],
    );
    it.fails("spivot llvm-spirv -r --spirv-max-version=1.1 specialized.spv", &["--spirv-max-version=1.2"]);
    it.ok("spivot write saxpy.ll -o untyped.spv --ext=+SPV_KHR_untyped_pointers");
    it.ok("spivot llvm-spirv -r --spirv-ext=+all untyped.spv");
}

#[test]
fn what_is_not_supported_is_refused_by_name() {
    let it = Sandbox::new();
    for flag in ["-spirv-text", "--to-text", "-to-binary", "-s", "--fnvar-spec-enable", "--spirv-no-such-flag"] {
        it.fails(&format!("spivot llvm-spirv {flag} saxpy.ll"), &[flag]);
    }
}

#[test]
fn help_names_the_flag_of_this_command_line() {
    let it = Sandbox::new();
    it.put(
        "probe.ll",
        "target triple = \"spir64\"\ndefine i64 @probe() {\n%t = call i64 @llvm.readcyclecounter()\nret i64 %t\n}",
    );
    it.fails(
        "spivot llvm-spirv probe.ll",
        &["`llvm.readcyclecounter`", "`probe`", " --spirv-allow-unknown-intrinsics"],
    );
    it.fails("spivot llvm-spirv --spirv-allow-unknown-intrinsics=llvm.genx., probe.ll", &["`llvm.readcyclecounter`"]);
    it.ok("spivot llvm-spirv --spirv-allow-unknown-intrinsics probe.ll");
    assert_has(&it.module("probe.spv"), &["\"llvm.readcyclecounter\" Import"]);
}

/// `--color` changes nothing, but it is none of the few flags that are parsed without clap.
#[test]
fn the_usual_flags_mean_the_same_beside_a_rare_one() {
    let it = Sandbox::new();
    it.put("in.cl", "kernel void k(global float *p, float a) { p[get_global_id(0)] += a * p[0]; }");
    it.ok("clang-22 --target=spir64 -O2 -g -emit-llvm -c in.cl; spivot llvm-spirv in.bc");
    let same = |flags: &str| {
        it.ok(&format!("spivot llvm-spirv {flags} -o usual; spivot llvm-spirv {flags} --color -o rare; cmp usual rare"))
    };
    for flags in ["in.bc", "in.bc -spirv-max-version=1.1", "--spirv-ext=+all --spirv-ext=-SPV_KHR_linkonce_odr in.bc"] {
        same(flags);
    }
    for flags in ["-r in.spv", "in.spv -r --spirv-target-env=SPV-IR", "-r --spirv-target-env=CL2.0 - <in.spv"] {
        same(flags);
    }
    it.fails("spivot llvm-spirv -r in.spv --spirv-target-env=CL9", &["CL9", "SPV-IR"]);
    it.fails("spivot llvm-spirv in.bc -o", &["value is required"]);
}
