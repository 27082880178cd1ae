//! `spivot diff` and `spivot roundtrip`.

use crate::{Sandbox, assert_has};

const MODULE: &str = include_str!("inputs/listing.spvasm");

#[track_caller]
fn edited(edits: &[(&str, &str)]) -> String {
    edits.iter().fold(MODULE.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replacen(old, new, 1)
    })
}

fn with_original() -> Sandbox {
    let it = Sandbox::new();
    it.assemble("a.spv", MODULE);
    it
}

/// The assembler numbers ids as it meets them, so each order has other ids too.
#[test]
fn the_order_of_declarations_makes_no_difference() {
    let it = with_original();
    let tag = |line: &str| line.rsplit_once(" ; ").map(|(_, tag)| tag.to_owned());
    for turn in 1..=8 {
        let mut lines: Vec<_> = MODULE.lines().collect();
        for run in lines.chunk_by_mut(|a, b| tag(a).is_some() && tag(a) == tag(b)) {
            run.rotate_left(turn / 2 % run.len());
            if turn % 2 == 1 {
                run.reverse();
            }
        }
        it.assemble("b.spv", &lines.join("\n"));
        assert_ne!(it.get("a.spv"), it.get("b.spv"));
        assert_eq!(it.ok("spivot diff a.spv b.spv"), "");
    }
}

#[test]
fn what_has_no_meaning_makes_no_difference() {
    let it = with_original();
    let group = "OpDecorate %group Alignment 8\n%group = OpDecorationGroup\nOpGroupDecorate %group %first %second";
    for edits in [
        &[("\"first\"", "\"renamed\"")][..],
        &[("\"test\" %first %second", "\"test\" %second %first")],
        &[("OpDecorate %first Alignment 8", group), ("OpDecorate %second Alignment 8", "")],
        &[("%spec =", "%unused = OpTypeVector %uint 2\n%null = OpConstantNull %unused\n%spec =")],
        &[("%spec =", "%again = OpConstant %uint 7\n%spec ="), ("%converted %seven", "%converted %again")],
    ] {
        it.assemble("b.spv", &edited(edits));
        assert_eq!(it.ok("spivot diff a.spv b.spv"), "", "{edits:?}");
    }
}

#[test]
fn every_change_of_meaning_shows() {
    let it = with_original();
    for (old, new, shown) in [
        ("OpCapability Linkage", "", "\n-OpCapability Linkage"),
        ("Physical64", "Physical32", "\n+OpMemoryModel Physical32"),
        ("\"test\"", "\"other\"", "\n+@other = OpFunction"),
        ("\"test\" %first %second", "\"test\" %first", "\n+    ! OpEntryPoint"),
        ("LocalSize 2", "LocalSize 3", "\n+    ! OpExecutionMode LocalSize 3 1 1"),
        ("%second Alignment 8", "%second Alignment 4", "\n+    ! OpDecorate Alignment 4"),
        ("OpDecorate %node CPacked", "", "\n-    ! OpDecorate CPacked"),
        ("SpecId 5", "SpecId 6", "SpecId 6"),
        ("NoCapture", "NoWrite", "FuncParamAttr NoWrite"),
        ("%converted Saturated", "%sum Saturated", "SaturatedConversion"),
        ("%uint %link", "%link %uint", "OpTypeStruct"),
        ("%uint 7", "%uint 8", "8:u32"),
        ("0x1.8p+128", "0x1.9p+128", " !0x7fc80000:f32"),
        ("%left 0x100000002", "%left 0x200000002", "8589934594"),
        ("%idle = OpVariable %global CrossWorkgroup", "", "\n-%Variable."),
        ("OpLoad %uint %first", "OpLoad %uint %second", "OpStore"),
        ("%b0 = OpLabel OpStore %second", "%b0 = OpLabel OpStore %first", "OpStore"),
        ("OpFunctionCall %void %c", "OpFunctionCall %void %d", "OpFunctionCall"),
        ("OpStore %y", "OpStore %x", "OpStore %b1.Variable.1"),
        ("Aligned 4", "Aligned 2", "Aligned 2"),
        ("%converted %seven", "%seven %converted", "\n+  %b3.IAdd.1 = OpIAdd u32 7:u32 %b1.ConvertFToU.1"),
        ("%loaded %left", "%seven %left", "OpPhi u32 7:u32 %b2"),
    ] {
        it.assemble("b.spv", &edited(&[(old, new)]));
        it.fails("spivot diff a.spv b.spv", &["--- a.spv\n+++ b.spv\n@@ ", shown]);
    }
}

#[test]
fn one_more_instruction_is_one_more_line() {
    let it = with_original();
    it.assemble("b.spv", &edited(&[("%converted =", "%extra = OpFNegate %float %nan\n%converted =")]));
    let diff = it.fails("spivot diff a.spv b.spv", &[]);
    let changes: Vec<_> = diff.lines().skip(2).filter(|line| line.starts_with(['+', '-'])).collect();
    assert_eq!(changes, ["+  %b1.FNegate.1 = OpFNegate f32 !0x7fc00000:f32"]);
}

#[test]
fn diff_names_the_file_that_is_no_module() {
    with_original().fails("spivot diff a.spv saxpy.ll", &["not a SPIR-V module", "--> saxpy.ll"]);
}

#[test]
fn roundtrip_takes_files_folders_and_standard_input() {
    let it = Sandbox::new();
    it.ok(
        "mkdir -p more/deep; llvm-as-22 saxpy.ll -o more/deep/saxpy.bc; cp specialized.spv more; touch more/notes.txt",
    );
    assert_eq!(it.ok("spivot roundtrip more offload.ll - < saxpy.ll"), "4 passed, 0 failed\n");
    it.fails("mkdir -p more/empty; spivot roundtrip more/empty", &["holds no .ll, .bc or .spv file"]);
}

#[test]
fn roundtrip_passes_its_flags_on() {
    let it = Sandbox::new();
    it.put(
        "probe.ll",
        "target triple = \"spir64\"\ndefine i64 @probe() {\n%t = call i64 @llvm.readcyclecounter()\nret i64 %t\n}",
    );
    it.fails(
        "spivot roundtrip probe.ll --allow-unknown-intrinsics=other.",
        &["llvm.readcyclecounter", "0 passed, 1 failed"],
    );
    it.ok("spivot roundtrip --allow-unknown-intrinsics probe.ll --ext -all --preserve-auxdata -j2");
}

#[test]
fn an_amd_triple_allows_unknown_intrinsics_through_a_whole_round_trip() {
    let it = Sandbox::new();
    let probe = "define i64 @probe() {\n%t = call i64 @llvm.amdgcn.s.getpc()\nret i64 %t\n}";
    it.put("amd.ll", format!("target triple = \"spirv64-amd-amdhsa\"\n{probe}"));
    it.ok("spivot roundtrip amd.ll; spivot write amd.ll -o amd.spv");
    assert_has(&it.module("amd.spv"), &["LinkageAttributes \"llvm.amdgcn.s.getpc\" Import"]);
}

#[test]
fn roundtrip_goes_on_after_a_failure_and_counts() {
    let it = Sandbox::new();
    it.put("deep.ll", crate::failures::deep_ir());
    let printed =
        it.fails("spivot roundtrip deep.ll saxpy.ll missing.ll", &["nested deeper", "cannot read `missing.ll`"]);
    assert_has(&printed, &["FAILED deep.ll\nFAILED missing.ll\n1 passed, 2 failed\n", "!\r"]);
}

#[test]
fn roundtrip_shows_progress_on_a_terminal() {
    assert_has(
        &Sandbox::new().ok("script -qec 'spivot roundtrip saxpy.ll offload.ll' /dev/null"),
        &["1/2 files", "2 passed"],
    );
}

#[test]
fn damaged_modules_never_cause_an_internal_error() {
    let it = with_original();
    for whole in [it.get("a.spv"), it.get("specialized.spv")] {
        for (byte, flip) in (20..whole.len()).flat_map(|byte| [(byte, 1), (byte, 0x16)]) {
            let mut damaged = whole.clone();
            damaged[byte] ^= flip;
            let errors = [spivot::diff(&whole, &damaged).err(), spivot::info(&damaged).err()];
            for error in errors.into_iter().flatten() {
                assert_eq!(error.kind(), spivot::ErrorKind::InvalidInput, "byte {byte} ^ {flip}: {error}");
            }
        }
    }
}

#[test]
fn a_module_that_is_cut_short_is_refused() {
    let it = with_original();
    let whole = it.get("a.spv");
    for length in (20..whole.len()).step_by(4) {
        let cut = &whole[..length];
        // Before its first entry point, a module is a whole one that has nothing.
        if spivot::disassemble(cut).is_ok_and(|text| text.contains("OpMemoryModel") && !text.contains("OpEntryPoint")) {
            continue;
        }
        for error in [spivot::diff(cut, cut).err(), spivot::info(cut).err()] {
            assert!(error.is_some_and(|error| error.message().contains("cut short")), "after {length} bytes");
        }
    }
    it.put("cut.spv", &whole[..whole.len() - 4]);
    it.fails("spivot diff a.spv cut.spv", &["cut short", "--> cut.spv"]);
}

const LIBRARY: &str = "OpCapability Addresses\nOpCapability Kernel\nOpMemoryModel Physical64 OpenCL\n";

#[test]
fn what_a_module_repeats_is_paid_from_the_readers_budget() {
    let it = Sandbox::new();
    let each = |line: &dyn Fn(usize) -> String| (0..1100).map(line).collect::<String>();
    let (decorations, targets) =
        (each(&|n| format!("OpDecorate %group Alignment {n}\n")), each(&|n| format!(" %c{n}")));
    let constants = each(&|n| format!("%c{n} = OpSpecConstant %uint {n}\n"));
    let group = format!("{decorations}%group = OpDecorationGroup\nOpGroupDecorate %group{targets}\n");
    it.assemble("groups.spv", &format!("{LIBRARY}{group}%uint = OpTypeInt 32 0\n{constants}"));
    for command in ["diff groups.spv groups.spv", "read groups.spv -o groups.bc", "roundtrip groups.spv"] {
        it.fails(&format!("spivot {command}"), &["exceeds the limit"]);
    }

    let (kernels, modes) = (
        each(&|n| format!("OpEntryPoint Kernel %f \"k{n}\"\n")),
        each(&|n| format!("OpExecutionMode %f VecTypeHint {n}\n")),
    );
    let function = "%void = OpTypeVoid\n%type = OpTypeFunction %void\n%f = OpFunction %void None %type\nOpFunctionEnd";
    it.assemble("kernels.spv", &format!("{LIBRARY}{kernels}{modes}{function}"));
    it.fails("spivot info kernels.spv", &["exceeds the limit"]);
}

#[test]
fn long_symbols_are_shortened_and_still_told_apart() {
    let it = Sandbox::new();
    for end in ["a", "b"] {
        let link = format!("OpDecorate %v LinkageAttributes \"{}{end}\" Export\n", "x".repeat(5000));
        let variable =
            "%uint = OpTypeInt 32 0\n%p = OpTypePointer CrossWorkgroup %uint\n%v = OpVariable %p CrossWorkgroup";
        it.assemble(&format!("{end}.spv"), &format!("{LIBRARY}{link}{variable}"));
    }
    it.fails("spivot diff a.spv b.spv", &[&format!("-@{}...", "x".repeat(200)), "xa\" Export", "xb\" Export"]);
}
