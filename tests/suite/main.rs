//! The regression suite: each file under `tests/cases` is a test. See `tests/README.md`.

mod case;
mod directives;
mod passes;
mod patterns;
mod peers;
mod programs;
mod releases;
mod second_parser;
mod small_floats;
mod targets;
mod texts;
mod vulkan;

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};
use spivot_testing::Failure;
use walkdir::WalkDir;

use crate::case::Case;

fn main() -> ExitCode {
    spivot_testing::opencl::serve_if_child();
    spivot_testing::llvm::serve_if_child();
    let link = std::env::current_exe().expect("the test's own path").with_file_name("llvm-spirv-19");
    fs::remove_file(&link).ok();
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_spivot"), link).expect("a link beside the test");
    let root = Path::new("tests/cases");
    let files = WalkDir::new(root).sort_by_file_name().into_iter().map(|entry| entry.expect("readable cases"));
    let trials = files.filter(|entry| entry.file_type().is_file()).flat_map(|entry| trials(root, entry.path()));
    let own = Trial::test("patterns::test_itself", || Ok(patterns::test_itself()?));
    let small_floats = Trial::test("floats/small-formats", || Ok(small_floats::test()?));
    libtest_mimic::run(&Arguments::from_args(), trials.chain([own, small_floats]).collect()).exit_code()
}

fn trials(root: &Path, file: &Path) -> Vec<Trial> {
    let name = file.strip_prefix(root).expect("a file under the root").display().to_string();
    let text = fs::read(file).expect("a readable case");
    let text = String::from_utf8_lossy(&text);
    let variants = match directives::parse(&text) {
        Ok(variants) => variants,
        Err(failure) => return vec![Trial::test(name, || Err(failure.into()))],
    };
    let mut trials = Vec::new();
    for variant in variants {
        let name = if variant.name.is_empty() { name.clone() } else { format!("{name}:{}", variant.name) };
        let mut add = |name: String, run: fn(&Case) -> Result<(), Failure>| {
            for (prefix, has_tools) in [("", true), ("quick::", false)] {
                let name = format!("{prefix}{name}");
                let folder = Path::new("target/suite").join(name.replace("::", "/").replace(':', "-"));
                let case = Case { file: file.to_owned(), folder, variant: variant.clone(), has_tools };
                if has_tools || case.needs_no_compiler(&text) {
                    trials.push(Trial::test(name, move || Ok(run(&case)?)));
                }
            }
        };
        if vulkan::applies_to(&variant) {
            add(format!("on-vulkan/{name}"), Case::run_on_vulkan);
        }
        if variant.has("VULKAN") {
            continue;
        }
        if ["TARGET", "OUT", "PRINTS"].iter().any(|key| variant.has(key)) && !variant.has("LINKER") {
            add(format!("for-gpus/{name}"), Case::run_for_gpus);
        }
        if !variant.has("TARGET") {
            add(name, Case::run);
        }
    }
    trials
}
