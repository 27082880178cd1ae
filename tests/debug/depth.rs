//! Long chains of metadata exhaust no stack.

use std::fmt::Write;

use crate::{FORMATS, Folder, read_text};

const LENGTH: usize = 3000;

/// A kernel whose variable has the last of a chain of types, in the last of a chain of blocks and of inlined calls.
fn chains() -> String {
    let mut text = String::from(
        "target triple = \"spir64\"
        !llvm.dbg.cu = !{!0}
        !llvm.module.flags = !{!2}
        !0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: FullDebug)
        !1 = !DIFile(filename: \"deep.cl\", directory: \"\")
        !2 = !{i32 2, !\"Debug Info Version\", i32 3}
        !10 = !DIBasicType(name: \"int\", size: 32, encoding: DW_ATE_signed)
        !11 = distinct !DISubprogram(name: \"test\", file: !1, type: !DISubroutineType(types: !{null}), spFlags: DISPFlagDefinition, unit: !0)
        !12 = distinct !DILocation(line: 1, scope: !11)\n",
    );
    for link in 1..=LENGTH {
        let [ty, block, call] = [0, 1, 2].map(|offset| 10 + 3 * link + offset);
        let pointer = format!("!DIDerivedType(tag: DW_TAG_pointer_type, baseType: !{}, size: 64)", ty - 3);
        let member =
            format!("!DIDerivedType(tag: DW_TAG_member, name: \"next\", scope: !{ty}, baseType: {pointer}, size: 64)");
        writeln!(text, "!{ty} = distinct !DICompositeType(tag: DW_TAG_structure_type, name: \"S{link}\", size: 64, elements: !{{{member}}})").unwrap();
        writeln!(text, "!{block} = distinct !DILexicalBlock(scope: !{}, file: !1, line: {link})", block - 3).unwrap();
        writeln!(text, "!{call} = distinct !DILocation(line: {link}, scope: !11, inlinedAt: !{})", call - 3).unwrap();
    }
    let [ty, block, call] = [0, 1, 2].map(|offset| 10 + 3 * LENGTH + offset);
    let variable = format!("!DILocalVariable(name: \"last\", scope: !{block}, type: !{ty})");
    let location = format!("!DILocation(line: 1, scope: !{block}, inlinedAt: !{call})");
    text + &format!(
        "define spir_kernel void @test(i64 %x) !dbg !11 {{\n#dbg_value(i64 %x, {variable}, !DIExpression(), {location})\nret void\n}}"
    )
}

#[test]
fn chains_of_types_blocks_and_calls_survive() {
    let folder = Folder::new();
    for format in FORMATS {
        let text = read_text(&folder.write(chains().as_bytes(), format));
        for node in ["DW_TAG_structure_type", "!DILexicalBlock(", "inlinedAt:"] {
            assert_eq!(text.matches(node).count(), LENGTH + usize::from(node == "inlinedAt:"), "{node} in {format:?}");
        }
    }
}
