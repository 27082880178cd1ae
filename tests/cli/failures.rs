//! Bad input and bad flags: status 1, a message that names the cause, and no output.

use spivot_common::spirv::binary::Binary;

use crate::{SAXPY, Sandbox, assert_has};

#[test]
fn inputs_of_the_wrong_kind_are_named() {
    let it = Sandbox::new();
    it.put("empty", "");
    it.put("assembly", crate::SPECIALIZED);
    it.put("host.ll", SAXPY.replace("spir64-unknown-unknown", "x86_64-pc-linux-gnu"));
    it.put("typo.ll", SAXPY.replace("store", "stare"));
    it.put("utf16.ll", "\u{feff}; text".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    it.ok("llvm-as-22 saxpy.ll; head -c 300 saxpy.bc > cut.bc; head -c 102 specialized.spv > cut.spv; mkdir folder");
    for (line, parts) in [
        ("write missing.ll", &["cannot read `missing.ll`", "No such file"][..]),
        ("write folder", &["cannot read `folder`", "directory"]),
        ("write empty", &["empty", "--> empty"]),
        ("write - < empty", &["empty", "--> <stdin>"]),
        ("write cut.spv", &["cut short", "--> cut.spv"]),
        ("write host.ll", &["x86_64-pc-linux-gnu"]),
        ("write typo.ll", &["not valid LLVM IR", "--> typo.ll:11:3"]),
        ("write utf16.ll", &["UTF-16"]),
        ("write cut.bc", &["bitcode is damaged"]),
        ("read empty", &["empty"]),
        ("read assembly", &["assembly text", "spirv-as"]),
        ("read saxpy.ll", &["LLVM IR text", "spivot write"]),
        ("read saxpy.bc", &["LLVM bitcode", "spivot write"]),
        ("read cut.spv", &["cut short"]),
    ] {
        it.fails(&format!("spivot {line} -o out"), parts);
    }
}

#[test]
fn a_wrong_length_is_named_wherever_the_instruction_stands() {
    let it = Sandbox::new();
    it.ok("spivot write saxpy.ll -o whole.spv");
    let whole = std::fs::read(it.path("whole.spv")).unwrap();
    for inst in Binary::parse(&whole).unwrap().instructions() {
        for (length, cause) in [(0, "cannot have a length of 0 words"), (u16::MAX, "has 65535 words")] {
            let mut damaged = whole.clone();
            damaged[4 * inst.offset as usize + 2..][..2].copy_from_slice(&length.to_le_bytes());
            it.put("damaged.spv", damaged);
            it.fails("spivot read damaged.spv -o out", &[cause, &format!("word {},", inst.offset)]);
        }
    }
    it.put("longer.spv", [&whole[..], b"tail"].concat());
    it.fails("spivot read longer.spv -o out", &["cut short", &format!("word {},", whole.len() / 4)]);
}

#[test]
fn bad_flags_are_named() {
    let it = Sandbox::new();
    for (line, parts) in [
        ("", &["Usage:", "roundtrip"][..]),
        ("wrote saxpy.ll -o out", &["'wrote'", "'write'"]),
        ("write saxpy.ll", &["--output"]),
        ("write saxpy.ll -o out --max-version 1.9", &["`1.9`", "1.0 to 1.6"]),
        ("write saxpy.ll -o out --ext=+SPV_KHR_bit_instruction", &["`SPV_KHR_bit_instructions`"]),
        ("write saxpy.ll -o out --ext=SPV_KHR_fma", &["`+SPV_KHR_fma`"]),
        ("write saxpy.ll -o out --threads many", &["'many'"]),
        ("read specialized.spv -o out --builtins=cl9", &["'cl9'", "cl2.0"]),
        ("read specialized.spv -o out --spec-const 2=1", &["no specialization constant 2", "spivot info"]),
        ("read specialized.spv -o out --spec-const 3=1.5", &["`1.5`", "i32"]),
        ("read specialized.spv -o out --spec-const 3:i64:1", &["i32", "64 bits"]),
        ("read specialized.spv -o out --spec-const 3", &["ID=VALUE"]),
    ] {
        it.fails(&format!("spivot {line}"), parts);
    }
}

/// Nesting this deep would overflow the stack.
pub fn deep_ir() -> String {
    format!("@deep = external global {}i32{}", "{".repeat(1_000_000), "}".repeat(1_000_000))
}

#[test]
fn deep_nesting_is_a_message() {
    let it = Sandbox::new();
    it.put("deep.ll", deep_ir());
    it.fails("spivot write deep.ll -o out", &["nested deeper than the limit", "--> deep.ll:1:"]);
}

#[test]
fn corrupt_bitcode_never_ends_in_a_signal() {
    let it = Sandbox::new();
    it.ok("llvm-as-22 offload.ll");
    let (bitcode, mut refused) = (it.get("offload.bc"), 0);
    for bit in (32..bitcode.len() * 8).step_by(53) {
        let mut corrupt = bitcode.clone();
        corrupt[bit / 8] ^= 1 << (bit % 8);
        it.put("corrupt.bc", corrupt);
        let output = it.shell("ulimit -v 4000000; spivot write corrupt.bc -o /dev/null");
        if !output.status.success() {
            assert_eq!(output.status.code(), Some(1), "bit {bit}: {output:?}");
            assert_has(&String::from_utf8_lossy(&output.stderr), &["error: ", "!internal error"]);
            refused += 1;
        }
    }
    assert!(refused > 0);
}

#[test]
fn files_as_users_save_them_give_the_same_result() {
    let it = Sandbox::new();
    it.put("windows.ll", format!("\u{feff}{}", SAXPY.replace('\n', "\r\n")));
    it.ok("spivot write saxpy.ll -o clean.spv; llvm-as-22 saxpy.ll -o misnamed.ll");
    it.ok("for file in windows.ll misnamed.ll; do spivot write $file -o - | cmp - clean.spv; done");
    it.put("big.spv", it.get("clean.spv").chunks(4).flat_map(|word| word.iter().rev().copied()).collect::<Vec<_>>());
    assert_eq!(it.ok("spivot read big.spv -So -"), it.ok("spivot read clean.spv -So -"));
}

#[test]
fn passing_a_universal_limit_is_a_warning() {
    let it = Sandbox::new();
    let list = |count: usize| vec!["i32"; count].join(", ");
    let cases = |count: usize| (0..count).map(|case| format!("i32 {case}, label %end\n")).collect::<String>();
    let function = |parameters: String, body: String| format!("define void @f({parameters}) {{\n{body}\nret void\n}}");
    type Source<'a> = &'a dyn Fn(usize) -> String;
    let shapes: [(&str, usize, Source); 3] = [
        ("members", 16_383, &|count| format!("@g = addrspace(1) global {{ {} }} zeroinitializer", list(count))),
        ("parameters", 255, &|count| function(list(count), String::new())),
        ("cases", 16_383, &|count| {
            function("i32 %n".into(), format!("switch i32 %n, label %end [{}]\nend:", cases(count)))
        }),
    ];
    for (what, limit, shape) in shapes {
        for (name, count) in [("at", limit), ("past", limit + 1)] {
            it.put(&format!("{name}.ll"), format!("target triple = \"spir64\"\n{}", shape(count)));
        }
        assert_eq!(it.ok("spivot write at.ll -o at.spv 2>&1"), "");
        assert_has(&it.ok("spivot write past.ll -o past.spv 2>&1"), &["warning:", &format!("{} {what}", limit + 1)]);
    }
}

#[test]
fn instructions_called_with_impossible_types_are_refused() {
    let it = Sandbox::new();
    let matrix = |rows| format!("target(\"spirv.CooperativeMatrixKHR\", float, 3, {rows}, 8, 2)");
    let (square, tall) = (&matrix(8)[..], &matrix(16)[..]);
    for (name, result, parameters, part) in [
        ("Bitcast", "i64", &["float"][..], "numbers of the same size"),
        ("PtrCastToGeneric", "ptr addrspace(4)", &["ptr addrspace(2)"], "private, local or global"),
        ("VectorShuffle", "<2 x i32>", &["<2 x i32>", "<2 x i32>", "i32"], "a constant int for each lane"),
        ("CompositeExtract", "i32", &["i32", "i32"], "member (composite"),
        ("Dot", "float", &["float", "float"], "a vector"),
        ("GroupNonUniformBroadcastFirst", "ptr", &["i32", "ptr"], "numbers or booleans"),
        ("ImageFetch", "i32", &["i32", "i32"], "__spirv_ImageRead"),
        ("AsmCallINTEL", "i32", &["i32"], "use inline assembly"),
        ("PtrAccessChain", "ptr", &["ptr", "i32"], "use `getelementptr`"),
        ("IAdd", square, &[square, square], "whose components suit"),
        ("CooperativeMatrixMulAddKHR", square, &[tall, square, square], "M x K"),
    ] {
        let arguments = parameters.iter().map(|ty| format!("{ty} poison")).collect::<Vec<_>>().join(", ");
        let callee = format!("spir_func {result} @__spirv_{name}");
        let caller = format!("define spir_kernel void @k() {{\n call {callee}({arguments})\n ret void\n}}");
        let declaration = format!("declare {callee}({})", parameters.join(", "));
        it.put("call.ll", format!("target triple = \"spir64\"\n{caller}\n{declaration}\n"));
        it.fails("spivot write call.ll -o out --ext=+all", &[name, part]);
    }
}

#[test]
fn running_out_of_memory_is_called_that() {
    let it = Sandbox::new();
    it.ok("truncate -s 4G huge.spv");
    it.fails("ulimit -v 1000000; spivot read huge.spv -o out.bc", &["error: out of memory", "!allocation"]);
}
