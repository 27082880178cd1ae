//! Keeps the table at the end of `docs/extensions.md` current, and the list of the C++ layer.

use super::Extension;
use super::extension::Off;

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
         ### Accepted and unused\n\nExisting command lines name these, and spivot translates no LLVM IR to them.\n\n\
         | Extension | For |\n|---|---|\n{unused}"
    )
}

#[test]
fn the_page_of_extensions_is_current() {
    crate::generated::check_page("extensions.md", "common/src/consumer/extension.rs", &table());
}

#[test]
fn the_list_of_the_cxx_layer_is_current() {
    let list: String = Extension::ALL.iter().map(|extension| format!("EXT({})\n", extension.name())).collect();
    let mark = "// Generated from common/src/consumer/extension.rs by `SPIVOT_BLESS=1 cargo test -p spivot-common`.\n";
    crate::generated::check_file("cxx/include/LLVMSPIRVLib/LLVMSPIRVExtensions.inc", mark, &list);
}

/// The page claims no more than the regression suite shows.
#[test]
fn some_case_expects_each_extension_that_is_used() {
    let cases = walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/cases"));
    let files = cases.into_iter().map(|entry| entry.unwrap()).filter(|entry| entry.file_type().is_file());
    let texts: Vec<_> = files.map(|file| std::fs::read(file.path()).unwrap()).collect();
    let text = String::from_utf8_lossy(&texts.concat()).into_owned();
    let expected: Vec<_> = text.lines().filter(|line| line.contains("SPV:") || line.contains("SPV-DAG:")).collect();
    let is_used = |extension: &&Extension| !matches!(extension.description().1, Off::Unused | Off::Renames(_));
    let is_expected = |name: &str| expected.iter().any(|line| line.ends_with(&format!("OpExtension \"{name}\"")));
    let names = Extension::ALL.iter().filter(is_used).map(|extension| extension.name());
    assert_eq!(names.filter(|name| !is_expected(name)).collect::<Vec<_>>(), [""; 0]);
}
