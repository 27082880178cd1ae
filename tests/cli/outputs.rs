//! Where output goes, and what is left when it cannot.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use spivot_testing::tools::{run, tool};

use crate::{Sandbox, assert_has};

/// A module larger than a pipe's buffer.
fn put_large(it: &Sandbox) {
    let functions: String = (0..3000).map(|n| format!("define i32 @f{n}() {{\nret i32 {n}\n}}\n")).collect();
    it.put("large.ll", format!("target triple = \"spir64\"\n{functions}"));
}

#[test]
fn the_name_of_the_output_chooses_text_or_bitcode() {
    let it = Sandbox::new();
    it.ok("spivot read specialized.spv -o a.ll; spivot read specialized.spv -o a.out; spivot read specialized.spv -So b.out");
    assert_has(&String::from_utf8(it.get("a.ll")).unwrap(), &["define spir_kernel void @test("]);
    assert!(it.get("a.out").starts_with(b"BC\xC0\xDE"));
    assert_eq!(it.get("b.out"), it.get("a.ll"));
}

#[test]
fn pipes_devices_and_open_descriptors_work() {
    let it = Sandbox::new();
    it.ok("spivot write saxpy.ll -o file.spv");
    it.ok("spivot write - -o - < saxpy.ll | cmp - file.spv");
    it.ok("spivot write <(cat saxpy.ll) -o /dev/stdout | cmp - file.spv");
    it.ok("spivot write saxpy.ll -o /dev/null; test -c /dev/null");
    it.ok("mkfifo fifo; spivot write saxpy.ll -o fifo & cmp fifo file.spv; wait $!; test -p fifo");
    it.ok("echo head > log; spivot write saxpy.ll -o /dev/stdout >> log; (echo head; cat file.spv) | cmp - log");
}

#[test]
fn links_and_permissions_are_kept() {
    let it = Sandbox::new();
    it.ok("mkdir real; echo old > real/out; chmod 640 real/out; ln -s real/out link; ln -s real/new dangling");
    it.ok("umask 022; spivot write saxpy.ll -o link; spivot write saxpy.ll -o dangling; test -L link -a -L dangling");
    let mode = |name| fs::metadata(it.path(name)).unwrap().permissions().mode() & 0o777;
    assert_eq!((mode("real/out"), mode("real/new")), (0o640, 0o644));
    assert_eq!(it.module("real/out"), it.module("real/new"));
}

#[test]
fn a_failure_leaves_an_existing_file_as_it_was() {
    let it = Sandbox::new();
    put_large(&it);
    it.put("out", "precious");
    it.fails("spivot write saxpy.ll saxpy.ll -o out", &["`saxpy`", "twice"]);
    // The limit makes the write fail part of the way, as a full disk does.
    it.fails("ulimit -f 1; spivot write large.ll -o out", &["cannot write `out`", "too large"]);
    assert_eq!(it.get("out"), b"precious");
}

#[test]
fn an_output_that_cannot_be_written_is_an_error() {
    let it = Sandbox::new();
    put_large(&it);
    it.ok("ln -s loop loop");
    it.fails("spivot write saxpy.ll -o /dev/full", &["cannot write `/dev/full`", "No space left"]);
    it.fails("spivot write saxpy.ll -o - > /dev/full", &["standard output", "No space left"]);
    it.fails("spivot write large.ll -o - | true", &["standard output", "Broken pipe"]);
    it.fails("spivot write saxpy.ll -o missing/out", &["cannot write `missing/out`", "No such file", "!.spivot-"]);
    it.fails("spivot write saxpy.ll -o .", &["cannot write `.`"]);
    it.fails("spivot write saxpy.ll -o loop", &["cannot write `loop`", "symbolic links"]);
    it.fails("spivot write missing.ll -o out 2> /dev/full", &[]);
}

/// The signal comes from a preloaded `write`, so it arrives while the output is half written.
#[test]
fn an_interrupt_leaves_no_partial_file() {
    let it = Sandbox::new();
    it.ok("spivot write saxpy.ll -o whole.spv; echo old > out");
    let before = it.files();
    // The signal comes when the program first writes to a file.
    let output = it.shell("strace -o /dev/null -e inject=write:signal=TERM spivot write saxpy.ll -o out || echo $?");
    assert_eq!(output.stdout, b"143\n");
    assert_eq!((it.files(), it.get("out")), (before, it.get("whole.spv")));
}

#[test]
fn assembly_text_assembles_to_the_same_module() {
    let it = Sandbox::new();
    let constants = "float 0x7FF8000000000000, float -0.0, float 0x36A0000000000000, half 1.5, double 0.1, i64 -1";
    let types = "{ float, float, float, half, double, i64 }";
    it.put("odd.ll", format!("{}@\"a\\22b\\5C\" = addrspace(1) global {types} {{ {constants} }}", crate::SAXPY));
    for input in ["odd.ll", "offload.ll"] {
        it.assemble("assembled.spv", &it.ok(&format!("spivot write {input} -So - --max-version 1.2")));
        it.ok(&format!("spivot write {input} -o binary.spv --max-version 1.2"));
        let mut assembled = it.get("assembled.spv");
        assembled[4..8].copy_from_slice(&it.get("binary.spv")[4..8]);
        it.put("assembled.spv", assembled);
        it.ok("spivot diff binary.spv assembled.spv");
    }
}

#[test]
fn zeros_after_a_module_are_padding() {
    let it = Sandbox::new();
    it.ok("spivot read specialized.spv -o plain.bc");
    for count in [1, 4, 4099] {
        it.ok(&format!(
            "(cat specialized.spv; head -c {count} /dev/zero) > padded.spv; spivot read padded.spv -o again.bc"
        ));
        assert_eq!(it.get("plain.bc"), it.get("again.bc"));
    }
    it.fails("printf '\\0\\1\\0\\0\\0' | cat padded.spv - | spivot read - -o out", &["length of 0"]);
}

#[test]
fn warnings_name_the_flags_of_their_command_line_and_can_be_silenced() {
    let it = Sandbox::new();
    it.put(
        "k.ll",
        "target triple = \"spir64\"\ndefine float @f(float %x) {\n%y = fdiv float 1.0, %x\n\
        %z = call float @llvm.fpbuiltin.sin.f32(float %y) \"fpbuiltin-max-error\"=\"8.0\"\nret float %z\n}
        declare float @llvm.fpbuiltin.sin.f32(float)",
    );
    for (command, flag) in [("write", " --ext=+SPV"), ("llvm-spirv", " --spirv-ext=+SPV")] {
        assert_has(&it.ok(&format!("spivot {command} k.ll -o k.spv 2>&1")), &["warning: ", flag]);
        it.ok(&format!("spivot {command} k.ll -o k.spv -w"));
    }
}

#[test]
fn disassemble_gives_text_that_assembles_to_the_same_module() {
    let it = Sandbox::new();
    let text = it.ok("spivot disassemble specialized.spv");
    it.ok("spivot disassemble - -o text < specialized.spv");
    assert_eq!(it.get("text"), text.as_bytes());
    it.assemble("again.spv", &text);
    it.ok("spivot diff specialized.spv again.spv");
    it.fails("spivot disassemble saxpy.ll -o out", &["not a SPIR-V module", "--> saxpy.ll"]);
}

#[test]
fn a_module_can_be_printed_after_each_phase() {
    let it = Sandbox::new();
    let written = |phase| it.ok(&format!("spivot write saxpy.ll -o - --print-after {phase}"));
    assert_has(&written("decode"), &["define spir_kernel void @saxpy("]);
    assert_has(&written("prepare"), &["define spir_kernel void @saxpy("]);
    assert_has(&written("lower"), &["entry point", "ptr(CrossWorkgroup, i8) = FunctionParameter", "!Workgroup, f32)"]);
    assert_has(&written("pointees"), &["ptr(CrossWorkgroup, f32) = FunctionParameter"]);
    let read =
        |phase| it.ok(&format!("spivot write saxpy.ll -o - | spivot read - -o - --llvm 15 --print-after {phase}"));
    assert_has(&read("index"), &["OpFunction \"saxpy\"", "block %"]);
    assert_has(&read("build"), &["@saxpy(", "memory(none)"]);
    assert_has(&read("downgrade"), &["@saxpy(", "readnone", "!memory("]);
    it.fails("spivot write saxpy.ll -o out --print-after link", &["`link`", "pointees"]);
}

#[test]
fn time_lists_the_phases_and_threads_change_nothing() {
    let it = Sandbox::new();
    put_large(&it);
    let times = it.ok("spivot write large.ll -o one.spv -j1 --time 2>&1");
    assert_has(&times, &["ms  input\n", "ms  decode\n", "ms  output\n", "ms  total\n"]);
    it.ok("spivot write large.ll -o - --threads 4 | cmp - one.spv");
}

#[test]
fn ids_that_lie_far_apart_are_read_like_close_ones() {
    let it = Sandbox::new();
    let listing = it.ok("spivot write saxpy.ll -o close.spv; spivot disassemble close.spv");
    let spread = regex_lite::Regex::new(r"%(\d*[13579])\b").unwrap().replace_all(&listing, "%${1}0000");
    for (module, text) in [("close.spv", listing.as_str()), ("far.spv", &spread)] {
        it.put("text.spvasm", text);
        let mut assemble = tool("spirv-as");
        assemble.args(["--preserve-numeric-ids", "--target-env", "spv1.0", "text.spvasm", "-o", module]);
        run(assemble.current_dir(it.path(""))).unwrap();
    }
    assert_has(&it.ok("spivot disassemble far.spv"), &["%110000 = "]);
    it.ok("spivot read close.spv -o close.ll; spivot read far.spv -o far.ll; cmp close.ll far.ll");
}
