//! Builds the release archive, unpacks it outside the checkout, and uses it as its users do.

mod cxx;
mod packages;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::{Arc, LazyLock};
use std::{env, fs};

use libtest_mimic::{Arguments, Trial};
use pretty_assertions::assert_eq;
use spivot_testing::gpu::libdevice;
use spivot_testing::opencl::{Launch, Runner, Runtime};
use spivot_testing::tools::{attempt, describe, run, validate};
use tempfile::TempDir;

type Test = (&'static str, fn(&Installation));

/// Cargo's profile for what these tests build.
const PROFILE: &str = if cfg!(debug_assertions) { "dev" } else { "release" };

const TESTS: &[Test] = &[
    ("program_needs_no_llvm", program_needs_no_llvm),
    ("manual_and_completions_cover_the_commands", manual_and_completions_cover_the_commands),
    ("clang_runs_it_as_llvm_spirv", clang_runs_it_as_llvm_spirv),
    ("cxx_for_opencl_example", cxx_for_opencl_example),
    ("mlir_example", mlir_example),
    ("rust_example", rust_example),
    ("host_example", host_example),
    ("gpu_example", gpu_example),
    ("vulkan_math_comes_from_the_archive", vulkan_math_comes_from_the_archive),
    ("library_exports_only_its_header", library_exports_only_its_header),
    ("c_example_runs_beside_pocl", c_example_runs_beside_pocl),
    ("library_serves_many_threads", library_serves_many_threads),
    ("a_thousand_calls_leak_nothing", a_thousand_calls_leak_nothing),
    ("static_library_needs_no_shared_one", static_library_needs_no_shared_one),
    ("cxx_caller_on_llvm_15", cxx::caller_on_llvm_15),
    ("cxx_caller_on_llvm_22", cxx::caller_on_llvm_22),
    ("cxx_each_release_has_a_prefix", cxx::each_release_has_a_prefix),
];

/// These need no archive.
const PACKAGE_TESTS: &[(&str, fn())] = &[
    ("python_package_passes_its_tests", packages::python_package_passes_its_tests),
    ("inkwell_example_links_beside_llvm_15", packages::inkwell_example_links_beside_llvm_15),
];

fn main() -> ExitCode {
    spivot_testing::opencl::serve_if_child();
    let installation = Arc::new(LazyLock::new(Installation::unpack));
    let trial = |&(name, test): &Test| {
        let installation = Arc::clone(&installation);
        Trial::test(name, move || {
            test(&installation);
            Ok(())
        })
    };
    let package_trial = |&(name, test): &(&str, fn())| {
        Trial::test(name, move || {
            test();
            Ok(())
        })
    };
    let trials = TESTS.iter().map(trial).chain(PACKAGE_TESTS.iter().map(package_trial));
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

struct Installation(TempDir);

#[track_caller]
fn ok(command: &mut Command) -> String {
    run(command).unwrap_or_else(|failure| panic!("{failure}"))
}

fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A command that starts cargo. What cargo sets for a test would make that one rebuild dependencies.
fn outside_cargo(program: PathBuf) -> Command {
    let mut command = Command::new(program);
    for (name, _) in
        env::vars().filter(|(name, _)| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"))
    {
        command.env_remove(name);
    }
    command
}

impl Installation {
    fn unpack() -> Self {
        let archive = ok(outside_cargo(in_checkout("scripts/release.sh")).arg(PROFILE));
        let folder = TempDir::new().unwrap();
        ok(Command::new("tar").args(["--strip-components=1", "-xf", archive.trim(), "-C"]).arg(folder.path()));
        Self(folder)
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        let rust = Path::new(env!("CARGO")).parent().unwrap().display();
        command.current_dir(self.0.path()).env("PATH", format!("{}:{rust}:/usr/bin:/bin", self.path("bin").display()));
        command.env("PKG_CONFIG_PATH", self.path("lib/pkgconfig")).env("LD_LIBRARY_PATH", self.path("lib"));
        command
    }

    /// Builds an example as the archive ships it, and runs its kernel with a work-item for each input.
    fn run_example(&self, name: &str, kernel: &str, input: &[u32], output_words: usize) -> Vec<u32> {
        let module = self.path(&format!("{name}.spv"));
        ok(self.command(self.path(&format!("share/doc/spivot/examples/{name}/build.sh"))).arg(&module));
        validate(&module).unwrap();
        let launch = Launch {
            kernel: kernel.into(),
            input: input.into(),
            output_words,
            work_items: input.len(),
            work_groups: 1,
        };
        Runner::new(Runtime::Intel).run(&fs::read(module).unwrap(), &[launch]).unwrap().outputs.remove(0)
    }

    fn compile(&self, source: &str, name: &str, library: &str) -> PathBuf {
        let flags = ok(self.command("pkg-config").args(["--cflags", "--libs", "spivot"]));
        let mut cc = self.command("cc");
        cc.args(["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-o", name]).arg(in_checkout(source));
        ok(cc.args(flags.split_whitespace()).arg(library));
        self.path(name)
    }

    /// The shared objects that a file needs.
    fn needed(&self, file: &str) -> Vec<String> {
        let headers = ok(self.command("objdump").args(["-p", file]));
        headers.lines().filter_map(|line| Some(line.trim().strip_prefix("NEEDED")?.trim().to_owned())).collect()
    }
}

fn program_needs_no_llvm(it: &Installation) {
    assert_eq!(it.needed("bin/spivot"), [""; 0]);
    assert!(!it.needed("lib/libspivot.so").concat().contains("LLVM"));

    ok(it.command("llvm-spirv").args(["share/doc/spivot/examples/saxpy.ll", "-o", "saxpy.spv"]));
    validate(&it.path("saxpy.spv")).unwrap();
    ok(it.command("llvm-spirv").args(["-r", "saxpy.spv"]));
    assert!(ok(it.command("llvm-dis-22").args(["saxpy.bc", "-o", "-"])).contains("define spir_kernel void @saxpy("));
}

fn manual_and_completions_cover_the_commands(it: &Installation) {
    for file in [
        "man/man1/spivot.1",
        "bash-completion/completions/spivot",
        "zsh/site-functions/_spivot",
        "fish/vendor_completions.d/spivot.fish",
    ] {
        let text = fs::read_to_string(it.path("share").join(file)).unwrap().replace("\\-", "-");
        for word in ["roundtrip", "llvm-spirv", "allow-unknown-intrinsics", "mangling"] {
            assert!(text.contains(word), "{file} lacks {word}");
        }
    }
}

fn clang_runs_it_as_llvm_spirv(it: &Installation) {
    assert_eq!(it.run_example("clang", "histogram", &[0, 1, 5, 9, 2, 6, 13, 4], 4), [2, 4, 2, 0]);
    let generator = |module: &str| fs::read(it.path(module)).unwrap()[8..12].to_vec();
    ok(it.command("spivot").args(["write", "share/doc/spivot/examples/saxpy.ll", "-o", "own.spv"]));
    assert_eq!(generator("clang.spv"), generator("own.spv"), "clang ran another translator");
}

fn cxx_for_opencl_example(it: &Installation) {
    assert_eq!(it.run_example("cxx", "polynomial", &[0, 1, 2, 10], 4), [1, 6, 17, 321]);
}

fn mlir_example(it: &Installation) {
    assert_eq!(it.run_example("mlir", "neighbour", &[1, 2, 3, 4, 5, 6, 7, 8], 8), [2, 101, 4, 103, 6, 105, 8, 107]);
}

fn rust_example(it: &Installation) {
    assert_eq!(it.run_example("rust", "collatz", &[1, 2, 3, 0, 27, 97, 871, 6], 8), [0, 1, 7, 0, 111, 118, 178, 8]);
}

fn host_example(it: &Installation) {
    assert_eq!(it.run_example("host", "distance", &[0x0004_0003, 0xFFF4_0005], 2), [5, 13]);
}

/// The archive's libclc comes before the system's, so damage to it shows.
fn vulkan_math_comes_from_the_archive(it: &Installation) {
    let source = in_checkout("tests/cases/vulkan/precise-math.cl");
    ok(it.command("clang-22").args(["--target=spir64", "-emit-llvm", "-c", "-o", "sine.bc"]).arg(source));
    let write =
        || it.command("spivot").args(["write", "sine.bc", "--env=vulkan1.3", "-o", "sine.spv"]).output().unwrap();
    assert!(write().status.success());
    assert!(it.path("share/spivot/libclc-licence").is_file());
    fs::write(it.path("share/spivot/nvptx64--.bc"), "damaged").unwrap();
    assert!(String::from_utf8_lossy(&write().stderr).contains("share/spivot/nvptx64--.bc"));
}

/// Running the PTX needs a GPU, so the program that does it is only compiled.
fn gpu_example(it: &Installation) {
    let script = |name| it.command(it.path(&format!("share/doc/spivot/examples/{name}/build.sh")));
    ok(script("clang").arg("gpu.spv"));
    ok(script("gpu").env("LIBDEVICE", libdevice()).args(["gpu.spv", "gpu.ptx"]));
    assert!(fs::read_to_string(it.path("gpu.ptx")).unwrap().contains(".entry histogram("));
    ok(script("gpu").args(["gpu.spv", "gpu.hsaco"]));
    assert!(ok(it.command("llvm-nm-22").args(["--dynamic", "gpu.hsaco"])).contains("histogram.kd"));
    let mut cc = it.command("cc");
    ok(cc.args([
        "-Wall",
        "-Wextra",
        "-Werror",
        "share/doc/spivot/examples/gpu/run_ptx.c",
        "-lOpenCL",
        "-o",
        "run_ptx",
    ]));
}

fn library_exports_only_its_header(it: &Installation) {
    let header = fs::read_to_string(it.path("include/spivot.h")).unwrap();
    let before_parentheses = header.split('(').filter_map(|text| text.rsplit([' ', '*']).next());
    let mut declared: Vec<_> = before_parentheses.filter(|word| word.starts_with("spivot_")).collect();
    declared.sort_unstable();
    assert!(declared.contains(&"spivot_write"));
    for library in [["--dynamic", "lib/libspivot.so"], ["--extern-only", "lib/libspivot.a"]] {
        let symbols = ok(it.command("nm").args(["--defined-only", "--format=just-symbols"]).args(library));
        let mut exported: Vec<_> = symbols.lines().collect();
        exported.sort_unstable();
        assert_eq!(exported, declared, "{library:?}");
    }
}

fn c_example_runs_beside_pocl(it: &Installation) {
    let program = it.compile("examples/c/run.c", "run", "-lOpenCL");
    assert_eq!(ok(Runtime::Pocl.select(&mut it.command(program))), "0 1 4 9 16 25\n");
}

const SAXPY: &str = include_str!("../../examples/saxpy.ll");

fn library_serves_many_threads(it: &Installation) {
    let mut command = it.command(it.compile("tests/release/api.c", "threads", "-pthread"));
    let output = attempt(command.args([SAXPY, "8", "50"])).unwrap();
    let is_silent = output.stdout.is_empty() && output.stderr.is_empty();
    assert!(output.status.success() && is_silent, "{}", describe(&command, &output));
}

fn static_library_needs_no_shared_one(it: &Installation) {
    let flags = ok(it.command("pkg-config").args(["--cflags", "--libs", "--static", "spivot"]));
    let mut cc = it.command("cc");
    cc.args(["-o", "static"]).arg(in_checkout("tests/release/api.c"));
    ok(cc.args(flags.replace("-lspivot", "-l:libspivot.a").split_whitespace()));
    assert!(!it.needed("static").concat().contains("spivot"));
    ok(it.command(it.path("static")).args([SAXPY, "2", "2"]));
}

/// What is still reachable at exit counts too: it must not depend on the number of calls.
fn a_thousand_calls_leak_nothing(it: &Installation) {
    let program = it.compile("tests/release/api.c", "leaks", "-pthread");
    let in_use_after = |rounds| {
        let mut valgrind = it.command("valgrind");
        valgrind.args(["--log-fd=1", "--leak-check=full", "--errors-for-leak-kinds=definite", "--error-exitcode=1"]);
        let log = ok(valgrind.arg("--undef-value-errors=no").arg(&program).args([SAXPY, "1", rounds]));
        log.lines().find_map(|line| line.split_once("in use at exit:")).unwrap().1.to_owned()
    };
    assert_eq!(in_use_after("200"), in_use_after("1"));
}
