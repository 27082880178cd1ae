//! Keeps the generated end of a file current.

use std::{env, fs};

/// [`check_file`] for a page in `docs/`.
pub fn check_page(page: &str, source: &str, text: &str) {
    let mark = format!("<!-- Generated from {source} by `SPIVOT_BLESS=1 cargo test -p spivot-common`. -->\n");
    check_file(&format!("docs/{page}"), &mark, text);
}

/// Compares what follows the file's mark with `text`, or with `SPIVOT_BLESS` set, writes it there.
pub fn check_file(file: &str, mark: &str, text: &str) {
    let path = format!("{}/../{file}", env!("CARGO_MANIFEST_DIR"));
    let written = fs::read_to_string(&path).unwrap();
    let current = format!("{}{mark}{text}", written.split_once(mark).expect("the mark before the table").0);
    if env::var_os("SPIVOT_BLESS").is_some() {
        fs::write(path, current).unwrap();
    } else {
        pretty_assertions::assert_str_eq!(written, current, "run this test with SPIVOT_BLESS=1");
    }
}
