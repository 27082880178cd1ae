//! The fuzz targets' properties on a fixed series of damaged inputs.

use std::path::PathBuf;
use std::{fs, panic};

use fastrand::Rng;
use spivot_fuzz::{
    check_module, check_name, check_options, check_program, check_remangling, damage_bitcode, damage_ir, damage_module,
    damage_text, damage_tokens,
};
use spivot_llvm::bitcode::read::{Bitcode, Container};
use spivot_llvm::loading::{Detail, Lazy};
use spivot_llvm::verify::{Typing, verify};
use spivot_llvm::{Release, bitcode};
use spivot_testing::llvm;
use spivot_testing::tools::{run, tool, validate};

const SEEDS: u64 = 40;
const TEXTS: usize = 5000;
/// The starts of the complaints of LLVM's verifier about what no translation relies on.
const HARMLESS: [&str; 10] = [
    "calling convention does not permit calls",
    "musttail call",
    "Functions may not have common linkage",
    "Only global variables can have appending",
    "immarg",
    "llvm.lifetime.start/end can only be used on alloca",
    "Attribute after last parameter",
    "Calling convention does not allow sret",
    "Global is external",
    "speculatable attribute",
];

/// Damage must leave some inputs acceptable and make others not, or it tests little.
fn assert_mixed(verdicts: impl Iterator<Item = bool>) {
    let (accepted, refused): (Vec<_>, Vec<_>) = verdicts.partition(|&verdict| verdict);
    let (accepted, refused) = (accepted.len(), refused.len());
    assert!(accepted > refused / 50 && refused > accepted / 50, "{accepted} accepted, {refused} refused");
}

/// The regression suite's files with this extension, except for those that expect a refusal or a known complaint.
fn cases(extension: &str) -> impl Iterator<Item = (PathBuf, String)> {
    let all = walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/cases")).sort_by_file_name();
    let paths = all.into_iter().map(|entry| entry.unwrap().into_path());
    let read = |path: PathBuf| (String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned(), path);
    let texts = paths.filter(move |path| path.extension().is_some_and(|own| own == extension)).map(read);
    texts.filter(|(text, _)| !text.contains("ERROR:") && !text.contains("VALIDATOR:")).map(|(text, path)| (path, text))
}

/// Runs a check on each case with each seed. A check gives `None` if it could do no damage, and else whether the input
/// was accepted. `SPIVOT_SEEDS` sets the number of seeds.
fn check_all<Case: panic::RefUnwindSafe>(
    cases: impl Iterator<Item = (PathBuf, Case)>,
    check: impl Fn(&Case, &mut Rng) -> Option<bool> + panic::RefUnwindSafe,
) {
    let seeds = std::env::var("SPIVOT_SEEDS").map_or(SEEDS, |seeds| seeds.parse().unwrap());
    let (mut verdicts, mut faults) = (Vec::new(), String::new());
    for (path, case) in cases {
        for seed in 0..seeds {
            match panic::catch_unwind(|| check(&case, &mut Rng::with_seed(seed))) {
                Ok(verdict) => verdicts.extend(verdict),
                Err(_) => faults += &format!("{} with the seed {seed}\n", path.display()),
            }
        }
    }
    assert!(faults.is_empty(), "{faults}");
    assert_mixed(verdicts.into_iter());
}

fn bitcode_cases() -> impl Iterator<Item = (PathBuf, Vec<u8>)> {
    let assembled = |(path, text): (PathBuf, String)| {
        let module = llvm::Module::parse(text.trim_start_matches('\u{FEFF}').as_bytes());
        (path, module.unwrap().bitcode())
    };
    cases("ll").filter(|(_, text)| !text.contains("; RELEASE:")).map(assembled)
}

#[test]
fn a_damaged_module_gives_an_error_or_valid_ir() {
    let scratch = tempfile::NamedTempFile::new().unwrap();
    let assembled = cases("spvasm").map(|(path, _)| {
        run(tool("spirv-as").arg(&path).arg("-o").arg(scratch.path())).unwrap();
        (path, fs::read(scratch.path()).unwrap())
    });
    let options = spivot::WriteOptions::new().extensions("+all").unwrap().allow_unknown_intrinsics("");
    let written = bitcode_cases().map(|(path, bitcode)| {
        let module = spivot::write(&bitcode, &options).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        (path, module.into_bytes())
    });
    check_all(assembled.chain(written), |module, random| Some(check_module(&damage_module(module, random).unwrap())));
}

/// Remangles and writes one file of IR, and says whether it was accepted. Its module must then be valid.
fn check_ir(ir: &[u8], scratch: &std::path::Path) -> bool {
    check_remangling(ir);
    let Some(module) = check_program(&[ir]) else { return false };
    fs::write(scratch, module).unwrap();
    validate(scratch).unwrap();
    true
}

#[test]
fn damaged_bitcode_gives_an_error_or_a_valid_module() {
    let scratch = tempfile::NamedTempFile::new().unwrap();
    check_all(bitcode_cases(), |bitcode, random| Some(check_ir(&damage_bitcode(bitcode, random)?, scratch.path())));
}

#[test]
fn damaged_text_gives_an_error_or_a_valid_module() {
    let scratch = tempfile::NamedTempFile::new().unwrap();
    check_all(cases("ll"), |text, random| Some(check_ir(&damage_tokens(text.as_bytes(), random), scratch.path())));
}

#[test]
fn two_damaged_inputs_give_an_error_or_a_valid_module() {
    let scratch = tempfile::NamedTempFile::new().unwrap();
    let (scratch, all): (_, Vec<_>) = (scratch.path(), bitcode_cases().collect());
    check_all(all.iter().cloned().step_by(3), |first, random| {
        let second = if random.bool() { first } else { &random.choice(&all)?.1 };
        let Some(module) = check_program(&[&damage_bitcode(first, random)?, &damage_bitcode(second, random)?]) else {
            return Some(false);
        };
        fs::write(scratch, module).unwrap();
        validate(scratch).unwrap();
        Some(true)
    });
}

#[test]
fn what_the_verifier_accepts_llvm_accepts_too() {
    let decoded = |bitcode: &[u8]| {
        Bitcode::open(&Container::open(bitcode).unwrap(), Detail::Meaning).unwrap().whole(1).unwrap().module
    };
    check_all(bitcode_cases().map(|(path, bitcode)| (path, decoded(&bitcode))), |valid, random| {
        let mut module = valid.clone();
        module.strip_debug_info();
        damage_ir(&mut module, random)?;
        if verify(&module, Typing::Checked, 1).is_err() {
            return Some(false);
        }
        let damaged = bitcode::write::encode(&module, Release::CURRENT, 1);
        if let Err(complaint) = llvm::Module::parse(&damaged).and_then(|module| module.verify()) {
            assert!(HARMLESS.iter().any(|harmless| complaint.starts_with(harmless)), "{complaint}");
        }
        Some(true)
    });
}

#[test]
fn a_damaged_name_is_refused_or_prints_stably() {
    let samples: Vec<_> = include_str!("../seeds/names.txt").lines().collect();
    let mut random = Rng::with_seed(1);
    assert_mixed((0..TEXTS).map(|_| check_name(&damage_text(&samples, &mut random))));
}

#[test]
fn a_damaged_option_list_is_refused_in_good_order() {
    let samples: Vec<_> = include_str!("../seeds/options.txt").lines().collect();
    let mut random = Rng::with_seed(1);
    assert_mixed((0..TEXTS).map(|_| check_options(&damage_text(&samples, &mut random))));
}
