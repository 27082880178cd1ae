//! Keeps the table at the end of `docs/extensions.md` current.

use std::{env, fs};

use super::Extension;
use super::extension::Off;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/extensions.md");
const MARK: &str =
    "<!-- Generated from common/src/target/extension.rs by `SPIVOT_BLESS=1 cargo test -p spivot-common`. -->\n";

fn table() -> String {
    let mut table = "\n| Extension | For | When it is off |\n|---|---|---|\n".to_owned();
    let (mut unused, mut renamed) = (String::new(), String::new());
    for extension in Extension::ALL {
        let (name, (purpose, off)) = (extension.name(), extension.description());
        let consequence = match off {
            Off::Dropped => "Dropped".to_owned(),
            Off::Instead(replacement) => format!("Becomes {replacement}"),
            Off::Since(version) => format!("Core from SPIR-V {version}; an error below"),
            Off::Refused => "Error".to_owned(),
            Off::Unused => {
                unused += &format!("| {name} | {purpose} |\n");
                continue;
            }
            Off::Renames(older) => {
                renamed += &format!("| {name} | {} |\n", older.name());
                continue;
            }
        };
        table += &format!("| {name} | {purpose} | {consequence} |\n");
    }
    format!(
        "{table}\n### Second names\n\nEither name enables the feature. With both on, the module declares the older.\n\n\
         | Extension | Older name |\n|---|---|\n{renamed}\n\
         ### Accepted and unused\n\nExisting command lines name these. No module that spivot writes declares them.\n\n\
         | Extension | For |\n|---|---|\n{unused}"
    )
}

#[test]
fn the_page_of_extensions_is_current() {
    let page = fs::read_to_string(PAGE).unwrap();
    let current = format!("{}{MARK}{}", page.split_once(MARK).expect("the mark before the table").0, table());
    if env::var_os("SPIVOT_BLESS").is_some() {
        fs::write(PAGE, current).unwrap();
    } else {
        pretty_assertions::assert_str_eq!(page, current, "run this test with SPIVOT_BLESS=1");
    }
}
