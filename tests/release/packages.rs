//! spivot as a dependency: the Python package, and the crate beside another LLVM.

use std::fs;
use std::process::Command;

use pretty_assertions::assert_eq;
use spivot_testing::opencl::{Launch, Runner, Runtime};
use spivot_testing::tools::{self, validate};
use tempfile::TempDir;

use crate::{PROFILE, in_checkout, ok, outside_cargo};

/// The environment is fresh, and gets its other packages from the wheels that `scripts/setup.sh test` has fetched.
pub fn python_package_passes_its_tests() {
    let folder = TempDir::new().unwrap();
    ok(Command::new("python3").args(["-m", "venv"]).arg(folder.path()));
    let mut pip = outside_cargo(folder.path().join("bin/pip"));
    pip.args(["install", "--no-compile", "--no-index", "--find-links"]).arg(tools::folder().join("wheels"));
    pip.env("MATURIN_PEP517_ARGS", format!("--profile={PROFILE}"));
    ok(pip.arg(in_checkout("python")).args(["llvmlite", "pyopencl", "pytest"]));

    let mut pytest = Command::new(folder.path().join("bin/pytest"));
    pytest.current_dir(folder.path()).env("PYTHONDONTWRITEBYTECODE", "1").env("PYOPENCL_NO_CACHE", "1");
    ok(Runtime::Pocl
        .select(&mut pytest)
        .args(["-q", "--tb=short", "-p", "no:cacheprovider"])
        .arg(in_checkout("python/tests")));
}

pub fn inkwell_example_links_beside_llvm_15() {
    let folder = TempDir::new().unwrap();
    let module = folder.path().join("formula.spv");
    ok(outside_cargo(in_checkout("scripts/inkwell-example.sh")).args(["run", "--", "x x * 1 +"]).arg(&module));
    validate(&module).unwrap();
    let launch =
        Launch { kernel: "apply".into(), input: vec![0, 1, 2, 10], output_words: 4, work_items: 4, work_groups: 1 };
    let ran = Runner::new(Runtime::Intel).run(&fs::read(module).unwrap(), &[launch]).unwrap();
    assert_eq!(ran.outputs, [[1, 2, 5, 101]]);
}
