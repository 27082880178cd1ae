//! The C++ layer, with the oldest release of LLVM through pkg-config, and with a recent one through CMake.

use std::fs;

use pretty_assertions::assert_eq;
use spivot_testing::opencl::{Launch, Runner, Runtime};
use spivot_testing::tools::{tool, validate};

use crate::{Installation, in_checkout, ok};

/// LLVM's headers count as the system's, so that only ours can warn.
fn compiler_flags(it: &Installation, release: u32) -> String {
    let flags = llvm_config(it, release, "--cxxflags").replace("-I/", "-isystem/");
    flags + " -Wall -Wextra -Wshadow -Wconversion -pedantic -Werror"
}

fn llvm_config(it: &Installation, release: u32, flags: &str) -> String {
    ok(it.command(format!("llvm-config-{release}")).args(flags.split(' '))).replace('\n', " ").trim().to_owned()
}

fn check_caller(it: &Installation, program: &str) {
    let (input, output) = (it.path(&format!("{program}-in.spv")), it.path(&format!("{program}-out.spv")));
    ok(tool("spirv-as")
        .args(["--target-env", "spv1.1", "-o"])
        .arg(&input)
        .arg(in_checkout("tests/release/specialized.spvasm")));
    ok(it.command(it.path(program)).args([&input, &output]));
    validate(&output).unwrap();
    let launch = Launch { kernel: "test".into(), input: vec![6], output_words: 1, work_items: 1, work_groups: 1 };
    let ran = Runner::new(Runtime::Intel).run(&fs::read(output).unwrap(), &[launch]).unwrap();
    assert_eq!(ran.outputs, [[0x6000_0000]]);
}

/// Both spivot and LLVM are static here.
pub fn caller_on_llvm_15(it: &Installation) {
    let mut pkg_config = it.command("pkg-config");
    pkg_config.env("PKG_CONFIG_PATH", it.path("lib/llvm-15/lib/pkgconfig"));
    let flags = [
        ok(pkg_config.args(["--cflags", "LLVMSPIRVLib >= 15.0, LLVMSPIRVLib < 15.1"])),
        compiler_flags(it, 15),
        "lib/libspivot.a".into(),
        llvm_config(it, 15, "--link-static --ldflags --libs asmparser bitreader bitwriter"),
        "-lz -ltinfo".into(),
    ];
    let mut compiler = it.command("c++");
    ok(compiler
        .arg(in_checkout("tests/release/caller.cpp"))
        .args(flags.join(" ").split_whitespace())
        .args(["-o", "caller-15"]));
    check_caller(it, "caller-15");
}

pub fn caller_on_llvm_22(it: &Installation) {
    let mut cmake = it.command("cmake");
    cmake.args(["-B", "build-22", "-S"]).arg(in_checkout("tests/release"));
    cmake.arg(format!("-DCMAKE_PREFIX_PATH={}", it.path("").display()));
    cmake.arg(format!("-DLLVM_FLAGS={}", compiler_flags(it, 22)));
    ok(cmake.arg(format!("-DLLVM_LIBRARIES={}", llvm_config(it, 22, "--link-shared --ldflags --libs"))));
    ok(it.command("cmake").args(["--build", "build-22"]));
    check_caller(it, "build-22/caller");
}

/// Mesa asks pkg-config for the version of its LLVM. PoCL and Intel's compiler look for files.
pub fn each_release_has_a_prefix(it: &Installation) {
    for release in spivot_testing::llvm::RELEASES {
        let prefix = it.path(&format!("lib/llvm-{release}"));
        let mut pkg_config = it.command("pkg-config");
        pkg_config.env("PKG_CONFIG_PATH", prefix.join("lib/pkgconfig")).args(["--modversion", "LLVMSPIRVLib"]);
        assert_eq!(ok(&mut pkg_config), format!("{release}.{}.0.0\n", if release < 18 { 0 } else { 1 }));
        for file in ["lib/libLLVMSPIRVLib.so", "bin/llvm-spirv", "lib/cmake/LLVMSPIRVLib/LLVMSPIRVLibConfig.cmake"] {
            assert!(prefix.join(file).is_file(), "{release}: {file}");
        }
        let version = ok(it.command(prefix.join("bin/llvm-spirv")).arg("--version"));
        assert!(version.contains(&format!("LLVM version {release}.")), "{version}");
        let options = fs::read_to_string(prefix.join("include/LLVMSPIRVLib/LLVMSPIRVOpts.h")).unwrap();
        assert!(options.contains("MaximumVersion = SPIRV_1_6"));
    }
}
