//! Holds the parser of text, the printer and the remangler against LLVM.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use spivot::{Language, RemangleOptions};
use spivot_llvm::bitcode::read::{Bitcode, Container};
use spivot_llvm::bitcode::write::encode;
use spivot_llvm::loading::{Detail, Lazy, Loaded};
use spivot_llvm::print::print;
use spivot_llvm::text::Text;
use spivot_llvm::{Release, downgrade};
use spivot_testing::tools::{run, tool};
use spivot_testing::{Failure, llvm};

use crate::case::{Case, io};

fn parse(text: &str, detail: Detail) -> Result<Loaded, Failure> {
    Text::open(text, detail).and_then(|text| text.whole(1)).map_err(|error| spivot::Error::from(error).to_string())
}

fn decode(bitcode: &[u8], detail: Detail) -> Result<Loaded, Failure> {
    let loaded = Container::open(bitcode).and_then(|container| Bitcode::open(&container, detail)?.whole(1));
    loaded.map_err(|error| spivot::Error::from(error).to_string())
}

/// Gives the lines of a printed module, with each group of attributes spelled out. The order of declarations and that of
/// a block's predecessors are no part of a module.
fn lines_of(text: &str) -> Vec<String> {
    let groups: HashMap<_, _> =
        text.lines().filter_map(|line| line.strip_prefix("attributes ")?.split_once(" = ")).collect();
    let is_code =
        |line: &&str| !line.is_empty() && ![";", "source_filename", "attributes"].iter().any(|it| line.starts_with(it));
    let spelled = |line: &str| {
        let words = line.split("  ; preds").next().unwrap_or(line).split([' ', ',']);
        words.map(|word| groups.get(word).copied().unwrap_or(word)).collect::<Vec<_>>().join(" ")
    };
    let mut lines: Vec<_> = text.lines().filter(is_code).map(spelled).chain([String::new()]).collect();
    lines.sort_by_key(|line| line.starts_with("declare").then(|| line.clone()));
    lines
}

fn compare(what: &str, left: &str, right: &str) -> Result<(), Failure> {
    match lines_of(left).into_iter().zip(lines_of(right)).find(|(left, right)| left != right) {
        Some((left, right)) => Err(format!("{what}:\n{left}\n{right}")),
        None => Ok(()),
    }
}

/// Gives the text that LLVM 22 has for a module after it has made all its upgrades, which some only bitcode gets.
fn upgraded(ir: &[u8]) -> Result<String, Failure> {
    Ok(llvm::Module::parse(&llvm::Module::parse(ir)?.bitcode())?.text())
}

impl Case {
    /// What the printer prints of a text must parse back to itself.
    pub fn check_printing(&self, file: &Path) -> Result<(), Failure> {
        let text = io(file, fs::read_to_string(file))?;
        let printed = print(&parse(text.trim_start_matches('\u{FEFF}'), Detail::Meaning)?.module, Release::NEWEST);
        compare(
            "the printed text parses to another",
            &printed,
            &print(&parse(&printed, Detail::Meaning)?.module, Release::NEWEST),
        )
    }

    /// A text must give the module that its release's bitcode gives.
    pub fn check_parsing(&self, file: &Path) -> Result<(), Failure> {
        let text = io(file, fs::read_to_string(file))?;
        let (text, copy) = (text.trim_start_matches('\u{FEFF}'), self.folder.join("text.ll"));
        io(&copy, fs::write(&copy, text))?;
        let (bitcode, release) = match self.variant.words("RELEASE")[..] {
            [] => (llvm::Module::parse(text.as_bytes())?.bitcode(), 22),
            ["23"] => (llvm::load(23, &copy)?.bitcode, 23),
            ["14"] => {
                run(tool("llvm-as-14").arg(&copy))?;
                (io(&copy, fs::read(copy.with_extension("bc")))?, 22)
            }
            _ => return Err("`RELEASE:` is 14 or 23".into()),
        };
        // LLVM gives both its own order, and its own attributes to intrinsics.
        let as_llvm_prints = |mut loaded: Loaded| {
            downgrade(&mut loaded.module, Release(release), false).map_err(|error| error.0.message)?;
            let (bitcode, path) = (encode(&loaded.module, Release(release), 1), self.folder.join("again.bc"));
            io(&path, fs::write(&path, &bitcode))?;
            if release == 22 {
                Ok(llvm::Module::parse(&bitcode)?.text())
            } else {
                llvm::load(release, &path).map(|it| it.text)
            }
        };
        let (ours, theirs) = (parse(text, Detail::Meaning)?, decode(&bitcode, Detail::Meaning)?);
        compare("the text gives another module than its bitcode", &as_llvm_prints(ours)?, &as_llvm_prints(theirs)?)
    }

    /// What is loaded with all its detail must be written again whole, from either form to either form. The remangler
    /// must also take it.
    pub fn check_keeping(&self, file: &Path) -> Result<(), Failure> {
        let ir = io(file, fs::read(file))?;
        let module = llvm::Module::parse(ir.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&ir))?;
        let (text, bitcode) = (module.text(), module.bitcode());
        if let Err(refusal) = spivot::remangle(&bitcode, &RemangleOptions::new(Language::OpenCl)) {
            let is_expected = self.variant.has("UNKEPT");
            return if is_expected {
                self.match_patterns("UNKEPT", refusal.message())
            } else {
                Err(refusal.to_string())
            };
        }
        for Loaded { module, release, .. } in [parse(&text, Detail::Everything)?, decode(&bitcode, Detail::Everything)?]
        {
            for written in [print(&module, release).into_bytes(), encode(&module, release, 1)] {
                compare("the module is not kept whole", &upgraded(&bitcode)?, &upgraded(&written)?)?;
            }
        }
        if self.variant.has("UNKEPT") { Err("the remangler takes the case: remove `UNKEPT:`".into()) } else { Ok(()) }
    }
}
