//! Takes each case's module to every release of LLVM and back.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use spivot::flags::{self, ReadFlags, WriteFlags};
use spivot_testing::Failure;
use spivot_testing::llvm::{self, RELEASES};

use crate::case::{Case, io};

/// Before it, images and their kin are plain pointers, whose types the writer cannot always recover.
const FIRST_WITH_TARGET_TYPES: u32 = 17;

impl Case {
    /// Each release must load and verify our bitcode, and our text as the same instructions. What it then writes must
    /// give the same SPIR-V as our own bitcode does.
    pub fn check_releases(&self, module: &Path, read_flags: &[&str]) -> Result<(), Failure> {
        let module = io(module, fs::read(module))?;
        let words = |words: &[&str]| words.iter().map(OsString::from).collect::<Vec<_>>();
        let said = |error: spivot::Error| error.to_string();
        let read_options = flags::parse::<ReadFlags>(words(read_flags)).and_then(|it| it.options()).map_err(said)?;
        let write_flags = flags::parse::<WriteFlags>(words(&self.variant.words("WRITE")));
        let write_options = write_flags.and_then(|it| it.options()).map_err(said)?;
        let has_target_types =
            String::from_utf8_lossy(spivot::read(&module, &read_options.clone().text(true)).map_err(said)?.bytes())
                .contains("target(");
        for release in RELEASES {
            let read = |text| spivot::read(&module, &read_options.clone().text(text).llvm(release)?);
            let bitcode = match read(false) {
                Err(error) if error.message().starts_with(&format!("LLVM {release} has no")) && release < 22 => {
                    continue;
                }
                other => other.map_err(said)?.into_bytes(),
            };
            let load = |name: &str, ir: &[u8]| {
                let path = self.folder.join(format!("llvm-{release}.{name}"));
                io(&path, fs::write(&path, ir)).and_then(|()| llvm::load(release, &path))
            };
            let loaded = match load("bc", &bitcode) {
                Err(complaint) if complaint.contains("does not know") && self.imports_intrinsics() => continue,
                other => other?,
            };
            let from_text = load("ll", read(true).map_err(said)?.bytes())?.text;
            if let Some((left, right)) =
                code_lines(&loaded.text).zip(code_lines(&from_text)).find(|(left, right)| left != right)
            {
                return Err(format!("LLVM {release} loads the bitcode as\n{left}\nand the text as\n{right}"));
            }
            let write = |ir: &[u8]| spivot::write(ir, &write_options).map(spivot::Translation::into_bytes);
            match (write(&bitcode), write(&loaded.bitcode)) {
                (Err(ours), Err(theirs))
                    if has_target_types && release < FIRST_WITH_TARGET_TYPES && ours.message() == theirs.message() => {}
                (ours, theirs) => {
                    if let Some(hunks) = spivot::diff(&ours.map_err(said)?, &theirs.map_err(said)?).map_err(said)? {
                        return Err(format!("the bitcode that LLVM {release} writes gives another module:\n{hunks}"));
                    }
                }
            }
        }
        Ok(())
    }

    fn imports_intrinsics(&self) -> bool {
        self.variant.words("WRITE").iter().any(|flag| flag.starts_with("--allow-unknown-intrinsics"))
    }
}

/// Without comments, and up to the first metadata, whose numbers and order are free.
fn code_lines(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().filter(|line| !line.starts_with("source_filename"));
    lines.filter_map(|line| line.split([';', '!']).next()).filter(|line| !line.is_empty())
}
