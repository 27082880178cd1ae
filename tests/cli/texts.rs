//! What the parser of LLVM's text says of a mistake, and the forms in which people save a text.

use crate::{SAXPY, Sandbox, assert_has};

#[test]
fn a_mistake_has_its_place_and_what_was_expected_and_found() {
    let it = Sandbox::new();
    let function = |body: &str| format!("define void @f(i32 %x, ptr %p) {{\n  {body}\n  ret void\n}}\n");
    for (text, place, message) in [
        (function("%y = ad i32 %x, 1"), "2:8", "expected an instruction, found `ad`"),
        (function("%y = add i32 %x 1"), "2:19", "expected `,`, found `1`"),
        (function("%y = add i64 %x, 1"), "2:16", "expected a value of the type `i64`, found `%x` of the type `i32`"),
        (function("%y = add i32 %z, 1"), "2:16", "expected a value that is defined, found `%z`"),
        (function("%y = fadd i32 %x, 1"), "2:8", "in `fadd`, the operands must have one type"),
        (function("%x = add i32 1, 1"), "2:3", "`%x` is defined twice"),
        (function("%0 = add i32 1, 1"), "2:3", "expected the number 1 or a higher one, found `%0`"),
        (function("store i32 1.5, ptr %p"), "2:13", "expected a value of the type `i32`, found `1.5`"),
        (function("store i32 1, ptr %p, align 3"), "2:30", "expected an alignment"),
        (function("call void @g()"), "2:13", "expected a global that is defined, found `@g`"),
        (function("store i32 1, ptr %p, !note !7"), "2:30", "expected metadata that is defined, found `!7`"),
        ("define void @f() {\n  ret void\n".to_owned(), "1:18", "expected a `}` to close this `{`, found the end"),
        ("@s = constant [2 x i8] c\"a".to_owned(), "1:25", "to close this string"),
        ("@g = global i32 0 /* @h = global i32 0".to_owned(), "1:19", "expected a comment from `/*` to `*/`"),
        ("@g = global [1 x i8] [i8 1, i8 2]".to_owned(), "1:29", "expected no more than 1 members"),
        ("%t = type { [2 x %t] }".to_owned(), "1:6", "the type holds itself"),
        ("!0 = !{i32 é}".to_owned(), "1:12", "found `é`"),
        ("!0 = !DIBasicType(encoding: DW_ATE_none)".to_owned(), "1:29", "a name that starts with `DW_ATE_`"),
        ("target datalayout = \"e-q8\"".to_owned(), "1:21", "the data layout has the unknown or malformed part `q8`"),
        (format!("@g = external global {}i8{}", "[1 x ".repeat(1001), "]".repeat(1001)), "1:", "limit of 1000 levels"),
        ("@a = alias i8, ptr @a".to_owned(), "1:", "limit of 1000 levels"),
    ] {
        it.put("bad.ll", text);
        it.fails("spivot write bad.ll -o m.spv", &[&format!("bad.ll:{place}"), message]);
    }
}

#[test]
fn a_data_layout_that_spirv_cannot_follow_is_refused() {
    let it = Sandbox::new();
    for (layout, message) in [
        ("p:64:64:64:32", "pointers of 64 bits with indexes of 32"),
        ("po:64:64", "a null pointer with all bits set"),
        ("i32:64", "gives `i32` 8 bytes"),
    ] {
        it.put(
            "k.ll",
            format!("target datalayout = \"{layout}\"\ndefine void @f(ptr %p) {{ store i32 1, ptr %p ret void }}"),
        );
        it.fails("spivot write k.ll -o k.spv", &["data layout", message]);
    }
}

#[test]
fn line_ends_marks_padding_and_other_encodings_change_nothing() {
    let it = Sandbox::new();
    it.ok("spivot write saxpy.ll -o clean.spv");
    for text in [
        SAXPY.replace('\n', "\r\n").into_bytes(),
        format!("\u{FEFF}{}", SAXPY.trim_end()).into_bytes(),
        format!("{SAXPY}\0\0\0").into_bytes(),
        [b"; caf\xE9\n", SAXPY.as_bytes()].concat(),
    ] {
        it.put("saved.ll", text);
        it.ok("spivot write saved.ll -o saved.spv; cmp clean.spv saved.spv");
    }
}

#[test]
fn intrinsics_keep_the_operands_that_old_releases_gave_them() {
    let it = Sandbox::new();
    it.put(
        "k.ll",
        "declare void @llvm.memset.p0i8.i64(i8*, i8, i64, i32, i1) declare i32 @llvm.ctlz.i32(i32)
        define i32 @f(i8* %p, i32 %x) {
          call void @llvm.memset.p0i8.i64(i8* %p, i8 0, i64 64, i32 1, i1 false)
          %n = call i32 @llvm.ctlz.i32(i32 %x)
          ret i32 %n
        }",
    );
    it.ok("spivot write k.ll -o k.spv");
    assert_has(&it.module("k.spv"), &["OpConstant %ulong 64", "OpStore", " clz "]);
}

#[test]
fn a_field_of_a_vendor_costs_only_itself() {
    let it = Sandbox::new();
    it.put("k.cl", "kernel void k(global int *out) { *out = 1; }");
    it.ok("clang-22 --target=spir64 -O2 -g -emit-llvm -S k.cl; sed -i 's/DIDerivedType(/&space: DW_MSPACE_x, /' k.ll");
    assert_has(
        &it.ok("spivot write k.ll -o k.spv 2>&1"),
        &["warning: the field `space` of `!DIDerivedType` is unknown"],
    );
    assert_has(&it.module("k.spv"), &["DebugTypePointer"]);
}
