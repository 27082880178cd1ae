//! Every overload that clang's `opencl-c.h` declares, in both directions.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use spivot_testing::gpu::Gpu;
use spivot_testing::tools::{disassemble, run, tool, validate};

/// `-O1` leaves one call in each caller.
const CLANG: &str = "-target spir64 -x cl -cl-std=CL2.0 -cl-no-stdinc -include opencl-c.h -w -O1";
const EXTENSIONS: &str = "--ext=+all";

/// Words in the declarations of the functions that the reader refuses for a GPU.
const NOT_ON_GPUS: [&str; 9] =
    ["image", "sampler", "pipe", "reserve_id", "queue_t", "clk_event_t", "user_event", "ndrange", "_avc_"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Family {
    ForEveryTarget,
    WithHandles,
    MotionEstimation,
}

impl Family {
    fn of(declaration: &str) -> Self {
        match NOT_ON_GPUS.iter().any(|word| declaration.contains(word)) {
            true if declaration.contains("_avc_") => Self::MotionEstimation,
            true => Self::WithHandles,
            false => Self::ForEveryTarget,
        }
    }
}

/// A function that calls the overload of one line of clang's syntax tree, if SPIR-V has it.
fn caller(index: usize, line: &str, family: Family) -> Option<String> {
    let (head, ty) = line.strip_prefix("|-FunctionDecl")?.split_once(" '")?;
    let (name, (result, parameters)) = (head.rsplit(' ').next()?, ty.split_once('(')?);
    let types: Vec<_> = parameters.split(')').next()?.split(", ").filter(|ty| *ty != "void").collect();
    let is_foreign =
        ["amd_", "arm_", "__", "printf", "intel_sub_group_ime_"].iter().any(|prefix| name.starts_with(prefix));
    // spirv-val rejects the level of a write, which the OpenCL environment allows.
    let writes_level = name.starts_with("write_image") && types.len() == 4;
    // A slip of the header's, which it has for some of a function's names only.
    let writes_read_only = name.contains("block_write") && types[0].contains("read_only");
    if is_foreign || writes_level || writes_read_only || Family::of(line) != family {
        return None;
    }
    let formal: Vec<_> = types.iter().enumerate().map(|(index, ty)| format!("{ty} a{index}")).collect();
    let mut actual: Vec<_> = (0..types.len()).map(|index| format!("a{index}")).collect();
    if name.contains("clustered") {
        *actual.last_mut()? = "2".to_owned();
    }
    Some(format!("{result} call{index}({}) {{ return {name}({}); }}\n", formal.join(", "), actual.join(", ")))
}

fn clang(arguments: &str, input: &Path) -> String {
    run(tool("clang-22").args(CLANG.split(' ')).args(arguments.split(' ')).arg(input)).unwrap()
}

fn spivot(arguments: &str, first: &Path, second: &Path) {
    let between = if arguments == "diff" { None } else { Some("-o") };
    run(Command::new(env!("CARGO_BIN_EXE_spivot")).args(arguments.split(' ')).arg(first).args(between).arg(second))
        .unwrap();
}

fn declared(listing: &str) -> BTreeSet<&str> {
    let declarations = listing.lines().filter(|line| line.starts_with("declare"));
    declarations
        .filter_map(|line| line.split_once('@')?.1.split('(').next())
        .filter(|name| name.starts_with("_Z"))
        .collect()
}

#[test]
fn every_overload_becomes_an_instruction_and_comes_back_by_one_of_clangs_names() {
    check(Family::ForEveryTarget, 11_000);
    check(Family::WithHandles, 400);
}

/// spirv-val does not know their types, and they keep their SPIR-V friendly names.
#[test]
fn every_function_for_motion_estimation_becomes_an_instruction() {
    check(Family::MotionEstimation, 140);
}

/// Each GPU's libclc must define all that the reader calls for it.
fn check_gpus(module: &Path) {
    for gpu in Gpu::ALL {
        let ir = module.with_file_name(gpu.triple).with_extension("bc");
        spivot(&format!("read --target={}", gpu.triple), module, &ir);
        assert_eq!(gpu.undefined(&ir).unwrap(), [""; 0], "on {}", gpu.triple);
    }
}

fn check(family: Family, at_least: usize) {
    let motion_estimation = family == Family::MotionEstimation;
    let folder = tempfile::tempdir().unwrap();
    let [source, original, module, lifted, again] =
        ["all.cl", "all.ll", "1.spv", "lifted.ll", "2.spv"].map(|name| folder.path().join(name));
    fs::write(&source, "").unwrap();
    let tree = clang("-fsyntax-only -Xclang -ast-dump -fno-color-diagnostics", &source);
    let callers: String = tree.lines().enumerate().filter_map(|(index, line)| caller(index, line, family)).collect();
    fs::write(
        &source,
        format!("#pragma OPENCL EXTENSION all : enable\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n{callers}"),
    )
    .unwrap();
    let listing = clang("-S -emit-llvm -o -", &source);
    let clangs = declared(&listing);
    assert!(clangs.len() >= at_least, "only {} overloads", clangs.len());
    fs::write(&original, &listing).unwrap();

    spivot(&format!("write {EXTENSIONS}"), &original, &module);
    if !motion_estimation {
        validate(&module).unwrap();
    }
    let disassembly = disassemble(&module).unwrap();
    assert_eq!(disassembly.lines().find(|line| line.contains("OpFunctionCall")), None);
    if family == Family::ForEveryTarget {
        check_gpus(&module);
    }

    for (builtins, mangling) in
        [("spirv", "spir"), ("spirv", "none"), ("cl2.0", "spir"), ("cl2.0", "none"), ("cl1.2", "named")]
    {
        spivot(&format!("read --builtins={builtins} --mangling={mangling}"), &module, &lifted);
        if (builtins, mangling) == ("cl2.0", "spir") && !motion_estimation {
            let listing = fs::read_to_string(&lifted).unwrap();
            let ours = declared(&listing);
            let unknown: Vec<_> = ours.difference(&clangs).filter(|name| !name.contains("BlockPrefetch")).collect();
            assert!(unknown.is_empty(), "clang has none of {unknown:#?}");
        }
        spivot(&format!("write {EXTENSIONS}"), &lifted, &again);
        // OpenCL C 1.2 lacks some of the functions, so other ones stand in for them.
        if builtins != "cl1.2" || motion_estimation {
            spivot("diff", &module, &again);
        } else {
            validate(&again).unwrap();
        }
    }
}
