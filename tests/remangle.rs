//! The remangler, against clang's own names and on real libraries.

use std::collections::HashSet;
use std::fs;

use fastrand::Rng;
use spivot::Language::{OpenCl, Sycl};
use spivot::{ErrorKind, RemangleOptions, remangle, remangle_symbol};
use spivot_testing::tools::{run, tool};

/// What clang calls each function that the source declares.
fn clang_names(source: &str, file: &str, flags: &[&str]) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(file);
    fs::write(&path, source).unwrap();
    let dump = ["--target=spir64", "-fsyntax-only", "-Xclang", "-ast-dump=json"];
    let tree = run(tool("clang-22").args(dump).args(flags).arg(path)).unwrap();
    let names = tree.lines().filter_map(|line| line.trim().strip_prefix(r#""mangledName": ""#)?.split('"').next());
    names.filter(|name| name.contains("__spirv_")).map(str::to_owned).collect()
}

/// One random parameter, as C++ and as OpenCL C spell it.
fn parameter(rng: &mut Rng, narrow_long: bool, unsigned_char: bool) -> [String; 2] {
    let scalars = [
        ["long long", "long"],
        ["unsigned long long", "unsigned long"],
        ["long", if narrow_long { "int" } else { "long" }],
        ["unsigned long", if narrow_long { "unsigned int" } else { "unsigned long" }],
        ["int", "int"],
        ["signed char", "char"],
        ["char", if unsigned_char { "unsigned char" } else { "char" }],
        ["_Float16", "half"],
    ];
    let spaces = [
        ["", "__generic"],
        ["__attribute__((opencl_private))", "__private"],
        ["__attribute__((opencl_global))", "__global"],
    ];
    let (scalar, space) = (rng.choice(scalars).unwrap(), rng.choice(spaces).unwrap());
    let (is_vector, is_pointer, qualifier) = (rng.bool(), rng.bool(), rng.choice(["", "", "const"]).unwrap());
    [0, 1].map(|language| {
        let (scalar, space) = (scalar[language], space[language]);
        let ty = if is_vector { format!("VECTOR({scalar})") } else { scalar.to_owned() };
        if is_pointer { format!("{qualifier} {ty} {space} *") } else { ty }
    })
}

#[test]
fn names_agree_with_clang_in_both_directions() {
    const PRELUDE: &str = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
        #define VECTOR(scalar) __typeof__(scalar __attribute__((ext_vector_type(4))))\n";
    let mut rng = Rng::with_seed(1);
    for (narrow_long, unsigned_char) in [(false, false), (true, false), (false, true), (true, true)] {
        let mut sources = [PRELUDE.to_owned(), PRELUDE.to_owned()];
        for index in 0..200 {
            let parameters: Vec<_> =
                (0..rng.usize(1..6)).map(|_| parameter(&mut rng, narrow_long, unsigned_char)).collect();
            for (language, attribute) in ["", "__attribute__((overloadable))"].into_iter().enumerate() {
                let list: Vec<&str> = parameters.iter().map(|spellings| &*spellings[language]).collect();
                sources[language] += &format!("{attribute} void __spirv_F{index}({});\n", list.join(", "));
            }
        }
        let sycl = clang_names(&sources[0], "names.cpp", &["-Xclang", "-fsycl-is-device"]);
        let opencl = clang_names(&sources[1], "names.cl", &["-cl-std=CL2.0", "-cl-no-stdinc"]);
        assert_eq!((sycl.len(), opencl.len()), (200, 200));

        let options = |to| {
            RemangleOptions::new(to).narrow_long(narrow_long).unsigned_char(unsigned_char).private_default_space(true)
        };
        for (sycl, opencl) in sycl.iter().zip(&opencl) {
            assert_eq!(remangle_symbol(sycl, &options(OpenCl)).unwrap(), [opencl.as_str()], "from {sycl}");
            let served = remangle_symbol(opencl, &options(Sycl)).unwrap();
            assert!(served.contains(sycl), "{opencl} does not serve {sycl}");
            for name in served {
                assert_eq!(remangle_symbol(&name, &options(OpenCl)).unwrap(), [opencl.as_str()], "from {name}");
            }
        }
    }
}

#[test]
fn template_parameters_keep_their_substitutions() {
    let names = remangle_symbol("_Z11__spirv_FooIDv2_xDv2_lEvT_T0_S3_", &RemangleOptions::new(OpenCl));
    assert_eq!(names.unwrap(), ["_Z11__spirv_FooIDv2_lS0_EvT_T0_S2_"]);
}

#[test]
fn other_symbols_keep_their_names() {
    for name in ["main", "_Z6helperx", "_ZN2ns11__spirv_FooEx", "_Z11__spirv_FooQ", "_Z99x", ""] {
        for to in [OpenCl, Sycl] {
            assert_eq!(remangle_symbol(name, &RemangleOptions::new(to)).unwrap(), [name]);
        }
    }
}

#[test]
fn too_many_names_are_refused() {
    let name = format!("_Z11__spirv_Foo{}", "l".repeat(100));
    assert_eq!(remangle_symbol(&name, &RemangleOptions::new(Sycl)).unwrap_err().kind(), ErrorKind::Limit);
}

fn remangled(ir: &str, options: RemangleOptions) -> spivot::Result<String> {
    Ok(String::from_utf8(remangle(ir.as_bytes(), &options.text(true))?.into_bytes()).unwrap())
}

#[test]
fn declarations_that_collide_are_merged() {
    let ir = "declare i64 @_Z11__spirv_Foox(i64)
              declare i64 @_Z11__spirv_Fool(i64)
              define i64 @_Z11__spirv_Ownx(i64 %x) {
                %y = call i64 @_Z11__spirv_Foox(i64 %x)
                %z = call i64 @_Z11__spirv_Fool(i64 %y)
                ret i64 %z
              }";
    let ir = remangled(ir, RemangleOptions::new(OpenCl)).unwrap();
    assert_eq!((ir.matches("declare").count(), ir.matches("call i64 @_Z11__spirv_Fool(").count()), (1, 2), "{ir}");
    assert!(ir.contains("define i64 @_Z11__spirv_Ownx("), "{ir}");
}

#[test]
fn a_collision_of_different_types_names_both_symbols() {
    let ir = "declare i64 @_Z11__spirv_Foox(i64)\ndeclare i32 @_Z11__spirv_Fool(i32)";
    let error = remangled(ir, RemangleOptions::new(OpenCl)).unwrap_err();
    assert!(error.message().contains("`_Z11__spirv_Fool` and `_Z11__spirv_Foox`"), "{error}");

    let ir = remangled(ir, RemangleOptions::new(OpenCl).narrow_long(true)).unwrap();
    assert!(ir.contains("i64 @_Z11__spirv_Fool(i64)") && ir.contains("i32 @_Z11__spirv_Fooi(i32)"), "{ir}");
}

#[test]
fn a_library_hands_a_name_from_one_definition_to_another() {
    let ir = "define i32 @_Z11__spirv_Fooi(i32 %x) { ret i32 %x }
              define linkonce_odr hidden i64 @_Z11__spirv_Fool(i64 %x) { ret i64 %x }";
    let narrow = remangled(ir, RemangleOptions::new(Sycl).narrow_long(true)).unwrap();
    assert!(narrow.contains("@_Z11__spirv_Fool = alias i32 (i32), ptr @_Z11__spirv_Fooi"), "{narrow}");
    assert!(narrow.contains("hidden i64 @_Z11__spirv_Foox(i64"), "{narrow}");

    let once = remangled(ir, RemangleOptions::new(Sycl)).unwrap();
    assert!(once.contains("@_Z11__spirv_Foox = linkonce_odr hidden alias i64 (i64), ptr @_Z11__spirv_Fool"), "{once}");
    assert_eq!(remangled(&once, RemangleOptions::new(Sycl)).unwrap(), once);
}

#[test]
fn libclc_verifies_and_demangles() {
    let folder = tempfile::tempdir().unwrap();
    let (output, names) = (folder.path().join("library.bc"), folder.path().join("names"));
    let mut spivot = tool(env!("CARGO_BIN_EXE_spivot"));
    run(spivot.args(["remangle", "--to=sycl", "--long=32", "/usr/lib/clc/nvptx64--.bc", "-o"]).arg(&output)).unwrap();
    run(tool("opt-22").args(["-passes=verify", "-disable-output"]).arg(&output)).unwrap();

    let symbols = run(tool("llvm-nm-22").args(["--defined-only", "--just-symbol-name"]).arg(&output)).unwrap();
    fs::write(&names, symbols).unwrap();
    let demangled = run(tool("llvm-cxxfilt-22").stdin(fs::File::open(names).unwrap())).unwrap();
    let demangled: HashSet<&str> = demangled.lines().collect();
    assert_eq!(demangled.iter().find(|name| name.starts_with("_Z")), None);
    for expected in ["abs(long long)", "abs(signed char)", "max(long vector[4], int vector[4])"] {
        assert!(demangled.contains(expected), "{expected}");
    }
}
