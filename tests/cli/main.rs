//! The command line, tested through the built program.

mod compare;
mod environments;
mod failures;
mod info;
mod khronos;
mod manual;
mod matrices;
mod outputs;
mod releases;
mod texts;
mod threads;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use spivot_testing::tools::{self, run, tool};
use tempfile::TempDir;

const SPIVOT: &str = env!("CARGO_BIN_EXE_spivot");
const SAXPY: &str = include_str!("../../examples/saxpy.ll");
const SPECIALIZED: &str = include_str!("inputs/specialized.spvasm");

/// A folder that starts with `saxpy.ll`, `offload.ll` and `specialized.spv`, in which shell commands run.
struct Sandbox(TempDir);

impl Sandbox {
    fn new() -> Self {
        let sandbox = Self(TempDir::new().unwrap());
        sandbox.put("saxpy.ll", SAXPY);
        sandbox.put("offload.ll", include_str!("inputs/offload.ll"));
        sandbox.assemble("specialized.spv", SPECIALIZED);
        sandbox
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn put(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    fn get(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn files(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn assemble(&self, name: &str, text: &str) {
        let source = tempfile::NamedTempFile::new().unwrap();
        fs::write(&source, text).unwrap();
        run(tool("spirv-as").args(["--target-env", "spv1.2", "-o"]).arg(self.path(name)).arg(source.path())).unwrap();
    }

    /// The disassembly of a module, which must be valid.
    fn module(&self, name: &str) -> String {
        tools::validate(&self.path(name)).unwrap();
        tools::disassemble(&self.path(name)).unwrap()
    }

    fn shell(&self, line: &str) -> Output {
        let programs = PathBuf::from(SPIVOT).parent().unwrap().display().to_string();
        let mut bash = Command::new("bash");
        bash.args(["-e", "-o", "pipefail", "-c", line]).env("PATH", format!("{programs}:/usr/bin:/bin"));
        bash.current_dir(self.0.path()).output().unwrap()
    }

    /// The standard output of a line that must succeed, with nothing on standard error.
    #[track_caller]
    fn ok(&self, line: &str) -> String {
        let output = self.shell(line);
        assert!(output.status.success() && output.stderr.is_empty(), "{line}\n{output:?}");
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    /// Checks that a line ends with status 1, prints each part, and leaves no new file. Returns all that it printed.
    #[track_caller]
    fn fails(&self, line: &str, parts: &[&str]) -> String {
        let before = self.files();
        let output = self.shell(line);
        let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert_eq!(output.status.code(), Some(1), "{line}\n{printed}");
        assert!(!printed.contains("internal error"), "{line}\n{printed}");
        assert_has(&printed, parts);
        assert_eq!(self.files(), before, "{line}");
        printed
    }
}

/// A part that starts with `!` must be absent.
#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        let holds = part.strip_prefix('!').map_or_else(|| text.contains(part), |absent| !text.contains(absent));
        assert!(holds, "expected `{part}` of:\n{text}");
    }
}
