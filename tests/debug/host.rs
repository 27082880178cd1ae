//! The way back, for real: the result is compiled for the host, and a DWARF consumer must find the program in it.

use spivot_testing::tools::{run, tool};

use crate::{FORMATS, Folder, case, read_text};

/// The output of llvm-dwarfdump for each format, on one line with single spaces.
fn dumps(name: &str, level: &str, queries: &[&[&str]]) -> Vec<String> {
    let folder = Folder::new();
    let ir = folder.compile("clang-22", &case(name), level);
    let dump = |format| {
        let text = read_text(&folder.write(&ir, format)).replace("spir_kernel ", "").replace("spir_func ", "");
        let lines: Vec<_> = text.lines().filter(|line| !line.starts_with("target ")).collect();
        let (host, object) = (folder.save("host.ll", lines.join("\n").as_bytes()), folder.path("host.o"));
        run(tool("llc-22").args([level, "-filetype=obj", "-o"]).args([&object, &host])).unwrap();
        run(tool("llvm-dwarfdump-22").arg("--verify").arg(&object)).unwrap_or_else(|report| panic!("{report}"));
        let outputs = queries.iter().map(|query| run(tool("llvm-dwarfdump-22").args(*query).arg(&object)).unwrap());
        outputs.collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ")
    };
    FORMATS.map(dump).into()
}

/// The line of a case that holds the text.
fn line_of(name: &str, text: &str) -> usize {
    1 + std::fs::read_to_string(case(name)).unwrap().lines().position(|line| line.starts_with(text)).unwrap()
}

/// Asserts that one entry of the dump has all the attributes.
fn assert_entry(dump: &str, tag: &str, attributes: &[&str]) {
    let matches = |entry: &str| entry.starts_with(tag) && attributes.iter().all(|it| entry.contains(it));
    assert!(dump.split("DW_TAG_").any(matches), "no {tag} with {attributes:?} in {dump}");
}

#[test]
fn inlined_calls_variables_and_lines_reach_the_host() {
    let name = "lines-and-inlining.cl";
    let (product, sum) = (line_of(name, "  uint result"), line_of(name, "  uint sum"));
    for dump in dumps(name, "-O2", &[&["--debug-info"], &["--debug-line"]]) {
        assert_entry(&dump, "subprogram", &["DW_AT_low_pc", "DW_AT_name (\"test\")"]);
        assert_entry(&dump, "inlined_subroutine", &["\"square\")", &format!("DW_AT_call_line ({sum})")]);
        assert_entry(&dump, "variable", &["(\"sum\")", &format!("DW_AT_decl_line ({sum})"), "\"uint\")"]);
        assert_entry(&dump, "variable", &["DW_AT_location", "\"sum\")"]);
        assert!(dump.contains(&format!(" {product} 19 ")), "the line table lacks the product: {dump}");
    }
}

#[test]
fn the_types_of_c_reach_the_host() {
    for dump in dumps("types.cl", "-O0", &[&["--debug-info"]]) {
        assert_entry(&dump, "variable", &["DW_AT_location", "(\"grid\")", "\"short[2][3]\")"]);
        assert_entry(&dump, "variable", &["DW_OP_addr", "(\"table\")", "\"uint[2]\")"]);
        assert_entry(&dump, "member", &["(\"next\")", "\"List *\")", "DW_AT_data_member_location (0x08)"]);
        assert_entry(&dump, "member", &["(\"mode\")", "DW_AT_bit_size (0x03)", "DW_AT_data_bit_offset (0x05)"]);
    }
}

#[test]
fn classes_and_templates_reach_the_host() {
    for dump in dumps("classes.clcpp", "-O0", &[&["--debug-info"]]) {
        assert_entry(&dump, "inheritance", &["\"shapes::Base\")"]);
        assert_entry(&dump, "template_value_parameter", &["(\"Shift\")", "DW_AT_const_value (-3)"]);
        assert_entry(&dump, "subprogram", &["DW_AT_low_pc", "DW_AT_object_pointer", "DW_AT_specification"]);
        assert_entry(&dump, "variable", &["(\"field\")", "\"int shapes::Base::*\")"]);
    }
}
