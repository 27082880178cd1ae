//! Modules that are written apart are joined by spirv-link, and executed.

use std::fs;
use std::process::{Command, ExitCode};

use libtest_mimic::{Arguments, Failed, Trial};
use spivot_testing::opencl::{Launch, Runner, Runtime};
use spivot_testing::tools::{run, tool, validate};

struct Program {
    name: &'static str,
    sources: [&'static str; 2],
    /// A name without mangling does not say what its pointers point to.
    is_mangled: bool,
    expected: &'static [u32],
}

const INPUT: [u32; 2] = [7, 1];

const PROGRAMS: [Program; 3] = [
    Program {
        name: "pointees follow the mangled name",
        sources: [
            "__attribute__((overloadable)) void fill(global uint *to, global float4 *unused, global uint *from);
             kernel void test(global uint *out, global uint *in) { fill(out, 0, in); }",
            "__attribute__((overloadable)) void fill(global uint *to, global float4 *unused, global uint *from) {
               to[0] = from[0];
               ((global uchar *)to)[4] = 3 + from[1];
             }",
        ],
        is_mangled: true,
        expected: &[7, 4],
    },
    Program {
        name: "a struct that only one side knows",
        sources: [
            "struct Pair;
             __attribute__((overloadable)) uint sum(global struct Pair *pair);
             kernel void test(global uint *out, global uint *in) { out[0] = sum((global struct Pair *)in); }",
            "struct Pair { uint first, second; };
             __attribute__((overloadable)) uint sum(global struct Pair *pair) { return pair->first + pair->second; }",
        ],
        is_mangled: true,
        expected: &[8],
    },
    Program {
        name: "a kernel calls a kernel",
        sources: [
            "kernel void inner(global uint *out, uint value);
             kernel void test(global uint *out, global uint *in) { inner(out, in[0]); }",
            "kernel void inner(global uint *out, uint value) { out[0] = value + 1; }",
        ],
        is_mangled: false,
        expected: &[8],
    },
];

fn check(program: &Program, clang: &str, level: &str) -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let linked = folder.path().join("linked.spv");
    let mut link = tool("spirv-link");
    link.arg("--use-highest-version").args((!program.is_mangled).then_some("--allow-pointer-mismatch"));
    for (index, source) in program.sources.iter().enumerate() {
        let [text, bitcode, module] = ["cl", "bc", "spv"].map(|kind| folder.path().join(format!("{index}.{kind}")));
        fs::write(&text, source)?;
        run(tool(clang).args(["--target=spir64", level, "-emit-llvm", "-c"]).arg(&text).arg("-o").arg(&bitcode))?;
        run(Command::new(env!("CARGO_BIN_EXE_spivot")).arg("write").arg(&bitcode).arg("-o").arg(&module))?;
        validate(&module)?;
        link.arg(module);
    }
    run(link.arg("-o").arg(&linked))?;
    validate(&linked)?;
    let launch = Launch::new(INPUT.to_vec(), program.expected.len());
    let outcome = Runner::new(Runtime::Intel).run(&fs::read(linked)?, &[launch])?;
    assert_eq!(outcome.outputs[0], program.expected);
    Ok(())
}

fn main() -> ExitCode {
    spivot_testing::opencl::serve_if_child();
    let mut trials = Vec::new();
    for program in &PROGRAMS {
        for (clang, level) in [("clang-19", "-O2"), ("clang-22", "-O0"), ("clang-22", "-O2")] {
            trials
                .push(Trial::test(format!("{}: {clang} {level}", program.name), move || check(program, clang, level)));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
