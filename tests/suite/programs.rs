//! Cases of several files, which spivot links or spirv-link joins.

use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;

use spivot_testing::Failure;
use spivot_testing::tools::{self, attempt, run, tool};

use crate::case::{Case, io};

const MARK: &str = "\n//--- ";

impl Case {
    /// Gives each part's name, and the file that spivot gets for it. A part's first line is its name, and may go on
    /// with a compiler and its flags.
    fn parts(&self) -> Result<Vec<(String, PathBuf)>, Failure> {
        let (text, mut parts) = (io(&self.file, fs::read_to_string(&self.file))?, Vec::new());
        for part in text.split(MARK).skip(1) {
            let (heading, content) = part.split_once('\n').ok_or("a part is empty")?;
            let words: Vec<_> = heading.split_whitespace().collect();
            let source = self.folder.join(words[0]);
            io(&source, fs::write(&source, content))?;
            let file = match (words[0].rsplit('.').next(), &words[1..]) {
                (Some("ll"), []) => source,
                (Some("spvasm"), []) => self.assemble_file(&source, &format!("{}.spv", words[0]))?,
                (_, []) => self.compile_file("clang-22", &source, &[], &format!("{}.bc", words[0]))?,
                (_, [clang, flags @ ..]) => self.compile_file(clang, &source, flags, &format!("{}.bc", words[0]))?,
            };
            parts.push((words[0].to_owned(), file));
        }
        Ok(parts)
    }

    /// Tells whether spivot alone can take the case's files, which must all be LLVM's text.
    pub fn needs_no_compiler(&self, text: &str) -> bool {
        let is_text = |part: &str| part.lines().next().is_some_and(|heading| heading.ends_with(".ll"));
        let is_packed =
            self.variant.has("LINKER") || self.variant.words("INPUTS").iter().any(|word| word.contains('('));
        self.kind() == "ll" || self.kind() == "parts" && !is_packed && text.split(MARK).skip(1).all(is_text)
    }

    /// Gives the arguments that `INPUTS:` spells, or else all parts.
    pub fn program_inputs(&self) -> Result<Vec<OsString>, Failure> {
        let parts = self.parts()?;
        if !self.variant.has("INPUTS") {
            return Ok(parts.into_iter().map(|part| part.1.into()).collect());
        }
        let file = |name: &str| parts.iter().find(|part| part.0 == name).map(|part| part.1.clone());
        let mut arguments = Vec::new();
        for word in self.variant.words("INPUTS") {
            let made = match word.strip_suffix(')').and_then(|call| call.split_once('(')) {
                Some((name, members)) => {
                    let members = members.split(',').map(|name| file(name).ok_or(format!("no part is `{name}`")));
                    Some(self.pack(name, &members.collect::<Result<Vec<_>, _>>()?)?)
                }
                None => file(word),
            };
            arguments.push(made.map_or(word.into(), OsString::from));
        }
        Ok(arguments)
    }

    /// Makes an archive or a SPIR-V module of some files.
    fn pack(&self, name: &str, members: &[PathBuf]) -> Result<PathBuf, Failure> {
        let packed = self.folder.join(name);
        if name.ends_with(".a") {
            run(tool("llvm-ar-22").arg("rc").arg(&packed).args(members))?;
        } else {
            run(crate::case::spivot("write").args(members).arg("-o").arg(&packed))?;
        }
        Ok(packed)
    }

    /// Writes each input alone, and lets spirv-link join the modules.
    pub fn check_separately(&self, messages: &mut String) -> Result<(), Failure> {
        let (mut linker, linked) = (tool("spirv-link"), self.folder.join("linked.spv"));
        let words = self.variant.words("LINKER");
        let ["spirv-link", flags @ ..] = &words[..] else { return Err("the only `LINKER:` is spirv-link".into()) };
        linker.arg("--use-highest-version").args(flags).arg("-o").arg(&linked);
        for (index, input) in self.program_inputs()?.into_iter().enumerate() {
            linker.arg(self.write(&[input], &format!("part-{index}.spv"), messages)?);
        }
        if self.variant.has("UNLINKED") {
            return self.match_patterns("UNLINKED", &String::from_utf8_lossy(&attempt(&mut linker)?.stderr));
        }
        run(&mut linker)?;
        tools::validate(&linked)?;
        self.check_written(&linked)
    }
}
