//! Choosing a release of LLVM, and bitcode from releases that spivot does not know.

use spivot_llvm::bitcode::read::Container;
use spivot_llvm::bitstream::{Abbreviations, Block, Encoding, Entry, FIRST_ABBREVIATION, Record, Writer};

use crate::{Sandbox, assert_has};

fn release_of(it: &Sandbox, file: &str) -> u32 {
    Container::open(&it.get(file)).unwrap().producer.release().unwrap().0
}

#[test]
fn the_flag_beats_the_variable_and_the_variable_the_name() {
    let it = Sandbox::new();
    it.ok("spivot write saxpy.ll -o m.spv; ln -s $(command -v spivot) llvm-spirv-17");
    for (line, release) in [
        ("spivot read", 22),
        ("SPIVOT_LLVM=16 spivot read", 16),
        ("SPIVOT_LLVM=16 spivot read --llvm 23", 23),
        ("./llvm-spirv-17 -r", 17),
        ("SPIVOT_LLVM=19 ./llvm-spirv-17 -r", 19),
        ("SPIVOT_LLVM=19 ./llvm-spirv-17 -r --llvm=15", 15),
    ] {
        it.ok(&format!("{line} m.spv -o m.bc"));
        assert_eq!(release_of(&it, "m.bc"), release, "{line}");
    }
    assert_has(&it.ok("./llvm-spirv-17 --version"), &["LLVM version 17."]);
    assert_has(&it.ok("SPIVOT_LLVM=21 ./llvm-spirv-17 --version"), &["LLVM version 21."]);
}

#[test]
fn a_driver_that_links_opencl_builtins_gets_its_images_as_pointers() {
    let it = Sandbox::new();
    it.put("k.cl", "kernel void k(global int *out, read_only image2d_t image) { *out = get_image_width(image); }");
    it.ok("clang-22 --target=spir64 -O2 -emit-llvm -c k.cl; spivot write k.bc -o m.spv");
    let (pointer, target_type) = ("ocl_image2d_ro(ptr addrspace(1))", "target(\"spirv.Image\"");
    for (line, expected) in [
        ("llvm-spirv -r --llvm=19", pointer),
        ("llvm-spirv -r --llvm=19 --spirv-target-env=SPV-IR", target_type),
        ("read --builtins=cl1.2 --llvm=19", target_type),
        ("read --builtins=cl1.2 --llvm=19 --handles-as-pointers", pointer),
        ("read --builtins=cl1.2 --llvm=16", pointer),
    ] {
        assert_has(&it.ok(&format!("spivot {line} m.spv -o - | llvm-dis-19")), &[expected]);
    }
}

#[test]
fn only_a_name_may_lie_outside_the_range() {
    let it = Sandbox::new();
    it.ok("spivot write saxpy.ll -o m.spv; ln -s $(command -v spivot) llvm-spirv-30");
    assert_has(&it.ok("./llvm-spirv-30 -r m.spv 2>&1"), &["warning", "LLVM 30", "LLVM 23"]);
    assert_eq!(release_of(&it, "m.bc"), 23);
    it.fails("spivot read m.spv -o x.bc --llvm 14", &["LLVM 15 to 23"]);
    it.fails("SPIVOT_LLVM=new spivot read m.spv -o x.bc", &["SPIVOT_LLVM", "`new`"]);
}

/// It takes the block of a record, and may change the record's code and its fields.
type Change<'c> = &'c dyn Fn(u32, &mut u32, &mut Vec<u64>);

/// Writes the bitcode again as if from LLVM 99, with `change` applied to each record of a block.
fn from_the_future(bitcode: &[u8], change: Change) -> Vec<u8> {
    fn copy(block: &mut Block, known: &mut Abbreviations, out: &mut Writer, change: Change) {
        let (mut record, mut abbreviations) = (Record::default(), FIRST_ABBREVIATION..);
        while block.id != u32::MAX || block.bits_left() > 64 {
            match block.next(known, &mut record).unwrap() {
                Entry::End => break,
                Entry::Block(inner) if inner.id == 0 => *known = inner.into_abbreviations().unwrap(),
                Entry::Block(mut inner) => {
                    let mut content = Writer::new(6);
                    copy(&mut inner, known, &mut content, change);
                    out.block(inner.id, content);
                }
                Entry::Record if (block.id, record.code) == (13, 1) => out.text_record(1, &[], b"LLVM99.0.0git"),
                Entry::Record if record.blob.is_empty() => {
                    let mut fields = record.fields.to_vec();
                    change(block.id, &mut record.code, &mut fields);
                    out.record(record.code, &fields);
                }
                Entry::Record => {
                    let literals =
                        [record.code.into()].into_iter().chain(record.fields.iter().copied()).map(Encoding::Literal);
                    out.define_abbreviation(&literals.chain([Encoding::Blob]).collect::<Vec<_>>());
                    out.abbreviated(abbreviations.next().unwrap(), &[]);
                    out.blob(record.blob);
                }
            }
        }
    }
    let mut file = Writer::new(2);
    bitcode[..4].iter().for_each(|&byte| file.fixed(byte.into(), 8));
    copy(&mut Block::outermost(bitcode, 4), &mut Abbreviations::default(), &mut file, change);
    file.into_bytes()
}

#[test]
fn an_unknown_release_loses_only_attributes_and_debug_information() {
    const ATTRIBUTE_GROUPS: u32 = 10;
    const FUNCTION: u32 = 12;
    const METADATA: u32 = 15;
    const BASIC_TYPE: u32 = 15;
    const BINARY: u32 = 2;
    let it = Sandbox::new();
    it.put("k.cl", "kernel void k(global int *out, int a) { *out = a * a; }");
    it.ok("clang-22 --target=spir64 -O2 -g -emit-llvm -c k.cl");
    let put = |change: Change| it.put("new.bc", from_the_future(&it.get("k.bc"), change));

    put(&|_, _, _| {});
    it.ok("spivot write new.bc -o new.spv; spivot write k.bc -o k.spv; cmp new.spv k.spv");

    put(&|block, _, fields| fields.extend(if block == ATTRIBUTE_GROUPS { &[0, 250][..] } else { &[] }));
    assert_has(&it.ok("spivot write new.bc -o new.spv 2>&1; cmp new.spv k.spv"), &["warning", "attributes", "250"]);

    put(&|block, code, _| *code += 200 * u32::from((block, *code) == (METADATA, BASIC_TYPE)));
    assert_has(&it.ok("spivot write new.bc -o new.spv 2>&1"), &["warning", "debug information", "LLVM99"]);
    assert_has(&it.module("new.spv"), &["OpIMul", "!DebugInfo"]);

    put(&|block, code, _| *code += 200 * u32::from((block, *code) == (FUNCTION, BINARY)));
    it.fails("spivot write new.bc -o x.spv", &["LLVM99.0.0git", "LLVM 23 is the newest", "in function `", "!damaged"]);
}

#[test]
fn the_text_of_a_release_gives_what_its_bitcode_gives() {
    let it = Sandbox::new();
    it.put("k.cl", "kernel void k(global float *out, read_only image1d_t i) { constant float t[] = {0.1f, 2}; *out = t[get_image_width(i)]; }");
    let newest = spivot_testing::tools::tool("clang-23").get_program().display().to_string();
    for clang in ["clang-14", "clang-15", "clang-19", &newest] {
        for (form, file) in [("-S", "k.ll"), ("-c", "k.bc")] {
            it.ok(&format!("{clang} --target=spir64 -O2 -g -emit-llvm {form} k.cl; spivot write {file} -o {file}.spv"));
        }
        it.ok("spivot diff k.ll.spv k.bc.spv");
        assert_has(&it.module("k.ll.spv"), &["DebugFunction"]);
    }
}

#[test]
#[cfg(not(feature = "llvm"))]
fn older_bitcode_gets_the_step_that_converts_it() {
    let (it, old) = (Sandbox::new(), spivot_testing::gpu::libdevice().display().to_string());
    it.fails(&format!("spivot write {old} -o m.spv"), &["before LLVM 14", "`opt OLD.bc -o NEW.bc`", "--features llvm"]);
}

#[test]
fn other_kinds_of_file_are_named() {
    let it = Sandbox::new();
    it.put("k.cl", "kernel void k() {}");
    it.put("k.spvasm", crate::SPECIALIZED);
    it.ok("llvm-as-22 saxpy.ll; ar rcT thin.a saxpy.bc; llvm-cat-22 -b saxpy.bc saxpy.bc -o two.bc");
    it.put("bundle", "__CLANG_OFFLOAD_BUNDLE__\0\0");
    for (file, what) in [
        ("k.cl", "compile source first"),
        ("k.spvasm", "is SPIR-V assembly"),
        ("thin.a", "is a thin archive"),
        ("/bin/sh", "is an ELF object"),
        ("bundle", "is an offload bundle"),
        ("two.bc", "2 modules"),
    ] {
        it.fails(&format!("spivot write {file} -o x.spv"), &[what]);
    }
    it.fails("spivot read k.spvasm -o x.bc", &["is SPIR-V assembly", "spirv-as"]);
}

#[test]
fn typed_pointers_say_what_no_use_and_no_name_does() {
    let it = Sandbox::new();
    it.put("k.cl", "void imported(global float4 *, read_only image3d_t); kernel void k(global float4 *p, read_only image3d_t i) { imported(p, i); }");
    it.ok("clang-14 --target=spir64 -O2 -emit-llvm -c k.cl; spivot write k.bc -o k.spv");
    let module = it.module("k.spv");
    assert_has(
        &module,
        &["OpTypeImage %void 3D", "OpTypePointer CrossWorkgroup %v4float", "!OpTypePointer CrossWorkgroup %uchar"],
    );
}
