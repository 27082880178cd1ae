//! What holds for all debug information, in every format. `cases/debug/` has the details of each construct.

mod damage;
mod depth;
mod host;

use std::path::{Path, PathBuf};
use std::{fs, slice};

use pretty_assertions::assert_eq;
use spivot::{DebugInfo, ReadOptions, WriteOptions};
use spivot_testing::tools::{run, tool, validate};
use tempfile::TempDir;

const FORMATS: [DebugInfo; 3] =
    [DebugInfo::OpenCl100, DebugInfo::NonSemanticShader100, DebugInfo::NonSemanticShader200];
/// Cases of `cases/debug/`, with the level at which they are compiled.
const SOURCES: [(&str, &str); 5] = [
    ("lines-and-inlining.cl", "-O2"),
    ("types.cl", "-O0"),
    ("types.cl", "-O2"),
    ("classes.clcpp", "-O0"),
    ("classes.clcpp", "-O2"),
];

fn case(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases/debug").join(name)
}

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn save(&self, name: &str, bytes: &[u8]) -> PathBuf {
        fs::write(self.path(name), bytes).unwrap();
        self.path(name)
    }

    fn compile(&self, clang: &str, source: &Path, level: &str) -> Vec<u8> {
        let standard = if source.extension().unwrap() == "cl" { "-cl-std=CL2.0" } else { "-cl-std=CLC++2021" };
        let flags = ["--target=spir64", standard, level, "-g", "-emit-llvm", "-c", "-o"];
        run(tool(clang).args(flags).arg(self.path("input.bc")).arg(source)).unwrap();
        fs::read(self.path("input.bc")).unwrap()
    }

    /// Writes a module, and validates it.
    fn write(&self, ir: &[u8], format: DebugInfo) -> Vec<u8> {
        let module = spivot::write(ir, &WriteOptions::new().debug_info(format)).unwrap().into_bytes();
        validate(&self.save("module.spv", &module)).unwrap();
        module
    }

    /// What Khronos's translator makes of a source file.
    fn write_with_peer(&self, source: &Path, level: &str, format: &str) -> Vec<u8> {
        if source.extension().unwrap() == "ll" {
            run(tool("llvm-as-19").arg(source).arg("-o").arg(self.path("input.bc"))).unwrap();
        } else {
            self.compile("clang-19", source, level);
        }
        let flags = [&format!("--spirv-debug-info-version={format}"), "--spirv-ext=+SPV_KHR_non_semantic_info", "-o"];
        run(tool("llvm-spirv-19").args(flags).args([self.path("peer.spv"), self.path("input.bc")])).unwrap();
        fs::read(self.path("peer.spv")).unwrap()
    }

    fn assert_equal(&self, left: &[u8], right: &[u8]) {
        let files = [self.save("left.spv", left), self.save("right.spv", right)];
        run(tool(env!("CARGO_BIN_EXE_spivot")).arg("diff").args(files)).unwrap_or_else(|diff| panic!("{diff}"));
    }
}

fn read_text(module: &[u8]) -> String {
    String::from_utf8(spivot::read(module, &ReadOptions::new().text(true)).unwrap().into_bytes()).unwrap()
}

/// The functions of a module without its debug instructions, and with ids numbered by their first mention.
fn code(folder: &Folder, module: &[u8]) -> Vec<String> {
    let listing = run(tool("spirv-dis").arg("--raw-id").arg(folder.save("code.spv", module))).unwrap();
    let is_debug = |line: &&str| [" Debug", "OpLine", "OpNoLine"].iter().any(|mark| line.contains(mark));
    let mut ids = Vec::new();
    let mut rename = |word: &str| {
        if !word.starts_with('%') {
            return word.to_owned();
        }
        if !ids.iter().any(|id| id == word) {
            ids.push(word.to_owned());
        }
        format!("%{}", ids.iter().position(|id| id == word).unwrap())
    };
    let lines = listing.lines().skip_while(|line| !line.contains("= OpFunction ")).filter(|line| !is_debug(line));
    lines.map(|line| line.split_whitespace().map(&mut rename).collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn debug_information_never_changes_the_code() {
    let folder = Folder::new();
    let compiled = SOURCES.map(|(name, level)| folder.compile("clang-22", &case(name), level));
    let written = ["values.ll", "expressions.ll"].map(|name| fs::read(case(name)).unwrap());
    for ir in compiled.iter().chain(&written) {
        let input = folder.save("with.ir", ir);
        run(tool("opt-22").arg("--strip-debug").arg(input).arg("-o").arg(folder.path("without.bc"))).unwrap();
        let plain = code(&folder, &folder.write(&fs::read(folder.path("without.bc")).unwrap(), DebugInfo::None));
        assert!(plain.len() > 5);
        for format in FORMATS {
            assert_eq!(code(&folder, &folder.write(ir, format)), plain, "{format:?}");
        }
    }
}

#[test]
fn a_module_that_was_read_back_is_written_the_same() {
    let folder = Folder::new();
    for (name, level) in SOURCES {
        let ir = folder.compile("clang-22", &case(name), level);
        for format in FORMATS {
            let module = folder.write(&ir, format);
            folder.assert_equal(&module, &folder.write(read_text(&module).as_bytes(), format));
        }
    }
}

/// Drivers read SPIR-V with this translator.
#[test]
fn khronos_translator_reads_our_variables() {
    let folder = Folder::new();
    for (name, level) in SOURCES {
        let ir = folder.compile("clang-22", &case(name), level);
        for format in FORMATS {
            let module = folder.save("ours.spv", &folder.write(&ir, format));
            run(tool("llvm-spirv-19").arg("-r").arg(module).arg("-o").arg(folder.path("peer.bc"))).unwrap();
            let text = run(tool("llvm-dis-22").arg(folder.path("peer.bc")).args(["-o", "-"])).unwrap();
            assert!(text.contains("!DILocalVariable(name: \"out\""), "{name} {level} {format:?}\n{text}");
        }
    }
}

#[test]
fn we_read_every_format_of_khronos_translator() {
    let folder = Folder::new();
    let source = folder.save("peer.clcpp", include_bytes!("peer.clcpp"));
    for format in ["legacy", "ocl-100", "nonsemantic-shader-100", "nonsemantic-shader-200"] {
        let text = read_text(&folder.write_with_peer(&source, "-O0", format));
        folder.write(text.as_bytes(), DebugInfo::OpenCl100);
        let expected = [
            "!DISubrange(count: 2)",
            "!DISubrange(count: 3)",
            "tag: DW_TAG_inheritance",
            "tag: DW_TAG_typedef, name: \"Pointer\"",
            "tag: DW_TAG_imported_module",
            "tag: DW_TAG_GNU_template_parameter_pack, name: \"Rest\"",
            "tag: DW_TAG_GNU_template_template_param, name: \"Holder\", value: !\"space::Box\"",
            "!DITemplateValueParameter(name: \"Size\"",
            "!DIEnumerator(name: \"Far\", value: 200, isUnsigned: true)",
            "#dbg_declare(ptr",
            "!DILocation(line: 15, column: 10,",
        ];
        let checksum = if format == "nonsemantic-shader-100" { &[] } else { slice::from_ref(&"checksumkind: CSK_MD5") };
        for expected in expected.iter().chain(checksum) {
            assert!(text.contains(expected), "{format} lacks {expected}\n{text}");
        }
    }
}

#[test]
fn we_read_the_fortran_of_khronos_translator() {
    let folder = Folder::new();
    let source = folder.save("peer.ll", include_bytes!("peer.ll"));
    let text = read_text(&folder.write_with_peer(&source, "", "nonsemantic-shader-200"));
    let expected = [
        "language: DW_LANG_Fortran95",
        "!DIModule(scope: null, name: \"physics\"",
        "!DIStringType(name: \"character(*)\", stringLength: !",
        "dataLocation: !DIExpression(DW_OP_push_object_address, DW_OP_deref), allocated: !DIExpression(",
        "!DISubrange(lowerBound: -2, upperBound: !",
        "stride: !DIExpression(DW_OP_push_object_address, DW_OP_plus_uconst, 48, DW_OP_deref))",
        "!DIExpression(DW_OP_constu, 2, DW_OP_shl, DW_OP_stack_value)",
    ];
    for expected in expected {
        assert!(text.contains(expected), "lacks {expected}\n{text}");
    }
    for format in FORMATS {
        folder.write(text.as_bytes(), format);
    }
}

#[test]
fn we_read_the_units_of_llvms_back_end() {
    let folder = Folder::new();
    folder.compile("clang-22", &case("lines-and-inlining.cl"), "-O2");
    let flags = [
        "-mtriple=spirv64",
        "-filetype=obj",
        "--spv-emit-nonsemantic-debug-info",
        "--spirv-ext=+SPV_KHR_non_semantic_info",
    ];
    run(tool("llc-22").args(flags).arg(folder.path("input.bc")).arg("-o").arg(folder.path("llc.spv"))).unwrap();
    let text = read_text(&fs::read(folder.path("llc.spv")).unwrap());
    assert!(text.contains("!DIFile(filename: \"lines-and-inlining.cl\""), "{text}");
    folder.write(text.as_bytes(), DebugInfo::OpenCl100);
}
