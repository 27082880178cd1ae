//! Keeps the table at the end of `docs/extensions.md` current.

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
         ### Accepted and unused\n\nExisting command lines name these. No module that spivot writes declares them.\n\n\
         | Extension | For |\n|---|---|\n{unused}"
    )
}

#[test]
fn the_page_of_extensions_is_current() {
    crate::generated::check_page("extensions.md", "common/src/target/extension.rs", &table());
}
