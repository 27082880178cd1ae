//! Takes one case through both directions, checking each step.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use spivot_testing::opencl::{Runner, Runtime};
use spivot_testing::tools::{self, attempt, describe, run, tool};
use spivot_testing::{Failure, llvm};

use crate::directives::Variant;
use crate::patterns;

thread_local! {
    static RUNNERS: RefCell<HashMap<Runtime, Runner>> = RefCell::default();
}

pub struct Case {
    pub file: PathBuf,
    /// Keeps the intermediate files, to look at after a failure.
    pub folder: PathBuf,
    pub variant: Variant,
    /// Without them, only those checks run that need nothing but spivot.
    pub has_tools: bool,
}

pub fn spivot(subcommand: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_spivot"));
    command.arg(subcommand);
    command
}

pub fn io<T>(path: &Path, result: std::io::Result<T>) -> Result<T, Failure> {
    result.map_err(|error| format!("{}: {error}", path.display()))
}

impl Case {
    pub fn run(&self) -> Result<(), Failure> {
        if !self.variant.expects_something() {
            return Err("the case expects nothing; see tests/README.md".into());
        }
        if let Some(key) = self.variant.pointless_beside_error() {
            return Err(format!("`{key}:` cannot hold in a case that is refused; give each a variant of its own"));
        }
        if self.variant.has("GPU") {
            return Err("`GPU:` needs a `TARGET:` in its variant".into());
        }
        self.make_folder()?;
        let messages = &mut String::new();
        match self.kind() {
            "spvasm" => self.check_spirv(messages)?,
            "parts" if self.variant.has("LINKER") => self.check_separately(messages)?,
            _ => self.check_ir(&self.inputs()?, messages)?,
        }
        if self.has_tools {
            self.check_other_compilers()?;
        }
        if !self.variant.has("WARNING") && !self.variant.has("ERROR") && !messages.is_empty() {
            return Err(format!("unexpected messages:\n{messages}"));
        }
        self.match_patterns("WARNING", messages)
    }

    pub fn make_folder(&self) -> Result<(), Failure> {
        if self.folder.exists() {
            io(&self.folder, fs::remove_dir_all(&self.folder))?;
        }
        io(&self.folder, fs::create_dir_all(&self.folder))
    }

    pub fn kind(&self) -> &str {
        self.file.extension().and_then(|extension| extension.to_str()).unwrap_or_default()
    }

    /// Gives the arguments that name the case's IR.
    pub fn inputs(&self) -> Result<Vec<OsString>, Failure> {
        match self.kind() {
            "ll" => Ok(vec![self.file.clone().into()]),
            "c" | "cl" | "clcpp" | "cpp" => Ok(vec![self.compile("clang-22", "input.bc")?.into()]),
            "parts" => self.program_inputs(),
            _ => Err("a case is a .ll, .c, .cl, .clcpp, .cpp, .spvasm or .parts file".into()),
        }
    }

    fn check_ir(&self, input: &[OsString], messages: &mut String) -> Result<(), Failure> {
        if !self.variant.has("ERROR") && self.kind() != "parts" {
            self.check_text(Path::new(&input[0]))?;
        }
        if self.variant.has("PASS") {
            self.check_pass("write", Path::new(&input[0]), messages)?;
        }
        if !self.variant.expects_a_translation() {
            return Ok(());
        }
        if self.variant.has("ERROR") {
            return self.expect_refusal("write", input, messages);
        }
        let module = self.write(input, "first.spv", messages)?;
        self.check_written(&module)?;
        let ir = self.read(&module, "first.ll", messages)?;
        self.match_file("IR", &ir)?;
        self.check_round_trip(&module, &ir)?;
        self.check_printing(&ir)?;
        if !self.has_tools {
            return Ok(());
        }
        self.check_releases(&module, &self.variant.words("READ"))?;
        self.cross(&module)
    }

    fn check_text(&self, ir: &Path) -> Result<(), Failure> {
        if self.variant.has("UNPRINTED") {
            return Ok(());
        }
        if !self.has_tools {
            return self.check_printing(ir);
        }
        let text = if self.kind() == "ll" {
            ir.to_owned()
        } else {
            self.compile_file("clang-22", &self.file, &["-S"], "input.ll")?
        };
        self.check_parsing(&text)?;
        if self.variant.has("RELEASE") { Ok(()) } else { self.check_keeping(ir) }
    }

    /// The bitcode of each further clang that the case names must give a valid module with the same results.
    fn check_other_compilers(&self) -> Result<(), Failure> {
        for clang in self.variant.words("COMPILERS") {
            let bitcode = self.compile(clang, &format!("{clang}.bc"))?;
            self.execute(&self.write(&[&bitcode], &format!("{clang}.spv"), &mut String::new())?)?;
        }
        Ok(())
    }

    pub fn assemble(&self) -> Result<PathBuf, Failure> {
        self.assemble_file(&self.file, "input.spv")
    }

    pub fn assemble_file(&self, file: &Path, name: &str) -> Result<PathBuf, Failure> {
        let input = self.folder.join(name);
        let flags = if self.variant.has("AS") { self.variant.words("AS") } else { vec!["--target-env", "spv1.0"] };
        run(tool("spirv-as").args(flags).arg(file).arg("-o").arg(&input))?;
        Ok(input)
    }

    fn check_spirv(&self, messages: &mut String) -> Result<(), Failure> {
        let input = self.assemble()?;
        if self.variant.has("ERROR") {
            return self.expect_refusal("read", &[&input], messages);
        }
        if self.variant.has("PASS") {
            self.check_pass("read", &input, messages)?;
        }
        if !self.variant.expects_a_translation() {
            return Ok(());
        }
        let ir = self.read(&input, "input.ll", messages)?;
        self.match_file("IR", &ir)?;
        let module = self.write(&[&ir], "first.spv", messages)?;
        self.check_written(&module)?;
        // READ's flags are left out: the specialization constants that they may set are gone by now.
        let again = self.folder.join("first.bc");
        run(spivot("read").arg(&module).arg("-o").arg(&again))?;
        self.check_round_trip(&module, &again)?;
        self.check_releases(&input, &self.variant.words("READ"))?;
        self.cross(&module)
    }

    pub fn compile(&self, clang: &str, name: &str) -> Result<PathBuf, Failure> {
        self.compile_file(clang, &self.file, &[], name)
    }

    pub fn compile_file(&self, clang: &str, file: &Path, flags: &[&str], name: &str) -> Result<PathBuf, Failure> {
        let (mut command, output) = (tool(clang), self.folder.join(name));
        command.args(["--target=spir64", "-O2", "-emit-llvm", "-c"]);
        match file.extension().and_then(OsStr::to_str) {
            Some("cl") => command.arg("-cl-std=CL2.0"),
            Some("clcpp") => command.arg("-cl-std=CLC++2021"),
            _ => command.arg("-ffreestanding"),
        };
        run(command.args(self.variant.words("CLANG")).args(flags).arg(file).arg("-o").arg(&output))?;
        Ok(output)
    }

    fn translation(&self, direction: &str, input: &[impl AsRef<OsStr>], output: &Path) -> Command {
        let mut command = spivot(direction);
        command.args(input).arg("-o").arg(output).args(self.variant.words(&direction.to_uppercase()));
        command
    }

    pub fn translate(
        &self,
        direction: &str,
        input: &[impl AsRef<OsStr>],
        name: &str,
        messages: &mut String,
    ) -> Result<PathBuf, Failure> {
        let path = self.folder.join(name);
        let mut command = self.translation(direction, input, &path);
        let output = attempt(&mut command)?;
        if !output.status.success() {
            return Err(describe(&command, &output));
        }
        messages.push_str(&String::from_utf8_lossy(&output.stderr));
        Ok(path)
    }

    pub fn write(&self, ir: &[impl AsRef<OsStr>], name: &str, messages: &mut String) -> Result<PathBuf, Failure> {
        let module = self.translate("write", ir, name, messages)?;
        crate::second_parser::parse(&io(&module, fs::read(&module))?)?;
        if !self.has_tools {
            return Ok(module);
        }
        match (tools::validate(&module), ["VALIDATOR", "DRAFT"].into_iter().find(|key| self.variant.has(key))) {
            (Err(complaint), Some(key)) => self.match_patterns(key, &complaint)?,
            (Ok(_), Some(key)) => return Err(format!("spirv-val accepts the module: remove `{key}:`")),
            (verdict, None) => drop(verdict?),
        }
        Ok(module)
    }

    pub fn verify(&self, ir: &Path) -> Result<(), Failure> {
        if !self.has_tools {
            return Ok(());
        }
        let release = if self.variant.words("RELEASE") == ["23"] { 23 } else { 22 };
        if release == 22 {
            llvm::Module::parse(&io(ir, fs::read(ir))?)?.verify()
        } else {
            llvm::load(release, ir).map(drop)
        }
    }

    fn read(&self, module: &Path, name: &str, messages: &mut String) -> Result<PathBuf, Failure> {
        let ir = self.translate("read", &[module], name, messages)?;
        self.verify(&ir).map(|()| ir)
    }

    fn expect_refusal(
        &self,
        direction: &str,
        input: &[impl AsRef<OsStr>],
        messages: &mut String,
    ) -> Result<(), Failure> {
        let path = self.folder.join("refused");
        let mut command = self.translation(direction, input, &path);
        let output = attempt(&mut command)?;
        messages.push_str(&String::from_utf8_lossy(&output.stderr));
        if output.status.code() != Some(1) || path.exists() || messages.contains("internal error") {
            return Err(format!("expected an orderly refusal and no output, but {}", describe(&command, &output)));
        }
        self.match_patterns("ERROR", messages)
    }

    pub fn check_written(&self, module: &Path) -> Result<(), Failure> {
        // The patterns have the names that spirv-dis gives to types and constants.
        if self.variant.has("SPV") && self.has_tools {
            // spirv-dis cannot parse a draft extension.
            let is_draft = self.variant.has("DRAFT");
            let text = if is_draft {
                spivot::disassemble(&io(module, fs::read(module))?).map_err(|error| error.to_string())?
            } else {
                tools::disassemble(module)?
            };
            self.match_patterns("SPV", &text)?;
        }
        self.execute(module)
    }

    fn check_round_trip(&self, module: &Path, ir: &Path) -> Result<(), Failure> {
        let second = self.write(&[ir], "second.spv", &mut String::new())?;
        run(spivot("diff").arg(module).arg(&second))?;
        if io(module, fs::read(module))? != io(&second, fs::read(&second))? {
            self.execute(&second)?;
        }
        Ok(())
    }

    pub fn execute(&self, module: &Path) -> Result<(), Failure> {
        self.execute_on(module, &self.variant.runtimes()?)
    }

    pub fn execute_on(&self, module: &Path, runtimes: &[Runtime]) -> Result<(), Failure> {
        let Some((launch, expected)) = self.variant.execution()?.filter(|_| self.has_tools) else { return Ok(()) };
        let bytes = io(module, fs::read(module))?;
        for &runtime in runtimes {
            let outcome = RUNNERS.with_borrow_mut(|runners| {
                let runner = runners.entry(runtime).or_insert_with(|| Runner::new(runtime));
                runner.run(&bytes, std::slice::from_ref(&launch))
            });
            let outcome = outcome.map_err(|failure| format!("{} {failure}", module.display()))?;
            let words = outcome.outputs[0].iter().zip(&expected).enumerate();
            let wrong: Vec<_> = words
                .filter(|(_, (got, wanted))| got != wanted)
                .map(|(at, (got, wanted))| format!("out[{at}] is {got} ({got:#x}), not {wanted} ({wanted:#x})"))
                .collect();
            if !wrong.is_empty() {
                return Err(format!("{} on {runtime}:\n{}", module.display(), wrong.join("\n")));
            }
            // On Vulkan it is the host that prints.
            if runtime != Runtime::Lavapipe {
                self.match_patterns("PRINTS", &outcome.printed)?;
            }
        }
        Ok(())
    }

    pub fn match_patterns(&self, key: &str, text: &str) -> Result<(), Failure> {
        if !self.variant.has(key) {
            return Ok(());
        }
        let path = self.folder.join(format!("{}.txt", key.to_lowercase()));
        io(&path, fs::write(&path, text))?;
        self.match_file(key, &path)
    }

    pub fn match_file(&self, key: &str, text: &Path) -> Result<(), Failure> {
        if !self.variant.has(key) {
            return Ok(());
        }
        let content = io(text, fs::read(text))?;
        patterns::check(&self.variant.patterns(key), &String::from_utf8_lossy(&content))
            .map_err(|failure| format!("{}, {failure}, in {}", self.file.display(), text.display()))
    }
}
