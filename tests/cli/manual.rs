//! The sessions that `docs/architecture.md` shows are real.

use std::fs;
use std::process::Command;

use spivot_testing::tools::run;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn the_kernel_goes_through_the_phases_as_shown() {
    let folder = tempfile::tempdir().unwrap();
    let spivot = |arguments: &str| {
        let arguments = arguments.split(' ').map(|word| word.replace("examples/", &format!("{ROOT}/examples/")));
        run(Command::new(env!("CARGO_BIN_EXE_spivot")).current_dir(&folder).args(arguments)).unwrap()
    };
    spivot("write examples/bump.ll -o bump.spv");

    let page = fs::read_to_string(format!("{ROOT}/docs/architecture.md")).unwrap();
    let sessions: Vec<_> = page.split("```").filter_map(|block| block.strip_prefix("text\n$ spivot ")).collect();
    assert!(sessions.len() >= 7);
    for session in sessions {
        let (arguments, shown) = session.split_once('\n').unwrap();
        let output = spivot(arguments);
        let mut rest = output.as_str();
        for excerpt in shown.split("...\n") {
            rest = rest.split_once(excerpt).unwrap_or_else(|| panic!("`{arguments}` lacks\n{excerpt}in\n{output}")).1;
        }
    }
}
