//! The fuzz targets' properties on a fixed series of damaged inputs.

use std::path::Path;
use std::{fs, panic};

use fastrand::Rng;
use spivot_fuzz::{check_module, check_name, check_options, damage_module, damage_text};
use spivot_testing::tools::{run, tool};

const COPIES_OF_A_MODULE: u64 = 40;
const TEXTS: usize = 5000;

/// Damage must leave some inputs acceptable and make others not, or it tests little.
fn assert_mixed(verdicts: impl Iterator<Item = bool>) {
    let (accepted, refused): (Vec<_>, Vec<_>) = verdicts.partition(|&verdict| verdict);
    let (accepted, refused) = (accepted.len(), refused.len());
    assert!(accepted > refused / 50 && refused > accepted / 50, "{accepted} accepted, {refused} refused");
}

/// The SPIR-V of a case of the regression suite, unless it is source code or one that must fail.
fn module_of(case: &Path, scratch: &Path) -> Option<Vec<u8>> {
    match case.extension()?.to_str()? {
        "spvasm" => {
            run(tool("spirv-as").arg(case).arg("-o").arg(scratch)).unwrap();
            Some(fs::read(scratch).unwrap())
        }
        "ll" => {
            let options = spivot::WriteOptions::new().extensions("+all,-SPV_KHR_untyped_pointers").unwrap();
            spivot::write(&fs::read(case).unwrap(), &options).ok().map(spivot::Translation::into_bytes)
        }
        _ => None,
    }
}

#[test]
fn a_damaged_module_gives_an_error_or_valid_ir() {
    let scratch = tempfile::NamedTempFile::new().unwrap();
    let cases = walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/cases"));
    let mut verdicts = Vec::new();
    for case in cases.into_iter().map(|entry| entry.unwrap().into_path()) {
        let Some(module) = module_of(&case, scratch.path()) else { continue };
        for seed in 0..COPIES_OF_A_MODULE {
            let damaged = damage_module(&module, &mut Rng::with_seed(seed)).unwrap();
            let verdict = panic::catch_unwind(|| check_module(&damaged));
            verdicts.push(verdict.unwrap_or_else(|_| panic!("{} with the seed {seed}", case.display())));
        }
    }
    assert_mixed(verdicts.into_iter());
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
