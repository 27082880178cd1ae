//! No pass does more than linear work. Each has a shape of program that keeps it busy, and valgrind counts the
//! instructions that a translation of it takes at two sizes.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use spivot_passes::{for_gpu, for_spirv, for_vulkan, from_spirv};
use spivot_testing::tools::{run, tool};

const SMALL: usize = 500;
const FACTOR: usize = 8;
/// Sorting and tables that double take a little more than linear work.
const TOLERANCE: f64 = 1.35;

/// In each text `#` stands for the number of a repetition, and `~` for the next number.
struct Shape {
    passes: &'static [&'static str],
    flags: &'static str,
    once: &'static str,
    /// It is repeated outside the kernel.
    each: &'static str,
    /// It is repeated in the kernel, which has the parameters `%out` and `%x0`, and the variable `%slot`. In a shape of
    /// SPIR-V, it follows `once` at once.
    step: &'static str,
}

impl Shape {
    fn is_spirv(&self) -> bool {
        self.once.starts_with("OpCapability")
    }
}

const OLD: &str = "write --env opencl1.2";
const SHAPES: &[Shape] = &[
    Shape {
        passes: &["expressible", "exports", "names", "weak-references", "unresolved", "recursion"],
        flags: "write --whole-program",
        once: "",
        each: "declare extern_weak void @weak#()\ndefine linkonce_odr ptr @f.#() {\nret ptr @weak#\n}",
        step: "%p# = call ptr @f.#()\nstore volatile ptr %p#, ptr %slot",
    },
    Shape {
        passes: &["class-tables", "indirect-calls"],
        flags: "write",
        once: "@_ZTVN10__cxxabiv117__class_type_infoE = external addrspace(1) global ptr",
        each: "@_ZTI# = internal addrspace(1) constant ptr addrspace(1) @_ZTVN10__cxxabiv117__class_type_infoE
            @_ZTV# = internal addrspace(1) constant { ptr addrspace(1), ptr } { ptr addrspace(1) @_ZTI#, ptr @f# }
            define internal void @f#() {\nret void\n}",
        step: "store volatile ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @_ZTV#, i64 8), ptr %slot
            %table# = load volatile ptr addrspace(1), ptr %slot
            %f# = load ptr, ptr addrspace(1) %table#\ncall void %f#()",
    },
    Shape {
        passes: &["variadics", "forwarded-arguments"],
        flags: "write",
        once: "define internal i32 @sum(...) {
            %list = alloca ptr\ncall void @llvm.va_start(ptr %list)\n%x = va_arg ptr %list, i32\nret i32 %x\n}",
        each: "",
        step: "%x~ = call i32 (...) @sum(i32 %x#, double 1.0)",
    },
    Shape {
        passes: &["kernel-arguments", "constructors"],
        flags: "write",
        once: "@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @f, ptr null }]
            define internal void @f() {\nret void\n}",
        each: "define spir_kernel void @k#(i1 %flag, ptr addrspace(1) %to) {\nstore i1 %flag, ptr addrspace(1) %to\nret void\n}",
        step: "",
    },
    Shape {
        passes: &["printf-formats"],
        flags: "write",
        once: "declare i32 @printf(ptr addrspace(4), ...)
            define internal void @say(ptr addrspace(4) %format) {
            call i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) %format)\nret void\n}",
        each: "@s# = private addrspace(1) constant [2 x i8] c\"a\\00\"",
        step: "call void @say(ptr addrspace(4) addrspacecast (ptr addrspace(1) @s# to ptr addrspace(4)))",
    },
    Shape {
        passes: &["traps"],
        flags: "write",
        once: "",
        each: "define internal void @f#() {\ncall void @llvm.trap()\nunreachable\n}",
        step: "call void @f#()",
    },
    Shape {
        passes: &["aborts"],
        flags: "write --ext=+SPV_KHR_abort",
        once: "",
        each: "",
        step: "call void @llvm.trap()",
    },
    Shape {
        passes: &["allocas", "loop-bounds"],
        flags: "write",
        once: "",
        each: "",
        step: "br label %loop#\nloop#:\n%a# = alloca i32\n%i# = load i32, ptr %a#\n%go# = icmp sle i32 %i#, %x0
            br i1 %go#, label %loop#, label %next#\nnext#:",
    },
    Shape {
        passes: &["narrow-atomics"],
        flags: "write",
        once: "",
        each: "@byte# = internal addrspace(1) global i8 0",
        step: "atomicrmw add ptr addrspace(1) @byte#, i8 1 monotonic",
    },
    Shape {
        passes: &["host", "c-library", "buffers"],
        flags: "write --kernel test,k",
        once: "target triple = \"x86_64\"\ndeclare i64 @strlen(ptr)\ndeclare i32 @puts(ptr)
            define void @k(ptr %p) {\nstore i8 0, ptr %p\nret void\n}",
        each: "@s# = constant [2 x i8] c\"a\\00\"\ndeclare void @_ZSt8__throw_#() noreturn",
        step: "call i64 @strlen(ptr %slot)\ncall i32 @puts(ptr @s#)\ncall void @_ZSt8__throw_#()",
    },
    Shape {
        passes: &["spirv-intrinsics", "small-floats", "subnormals", "default-flags"],
        flags: "write",
        once: "!spirv.ExecutionMode = !{!0}\n!0 = !{ptr @test, i32 6028, float poison, i32 1}",
        each: "define internal float @f#(i8 %x) \"denormal-fp-math\"=\"preserve-sign\" {
            %y = call float @llvm.convert.from.arbitrary.fp.f32.i8(i8 %x, metadata !\"Float8E5M2\")
            %z = fadd float %y, %y\nret float %z\n}",
        step: "%y# = call float @f#(i8 1)\ncall float @llvm.spv.saturate.f32(float %y#)",
    },
    Shape {
        passes: &["lane-atomics"],
        flags: "write",
        once: "",
        each: "",
        step: "atomicrmw elementwise add ptr addrspace(1) %out, <2 x i32> <i32 1, i32 #> monotonic",
    },
    Shape {
        passes: &["freeze"],
        flags: "write",
        once: "",
        each: "",
        step: "%sum# = add nsw i32 %x#, 1\nstore i32 %sum#, ptr %slot\n%y# = load i32, ptr %slot\n%x~ = freeze i32 %y#",
    },
    Shape {
        passes: &["handles"],
        flags: "write",
        once: "declare i32 @_Z15get_image_width14ocl_image2d_ro(ptr addrspace(1))",
        each: "define i32 @f#(ptr addrspace(1) %image) {\n%held = alloca ptr addrspace(1)
            store ptr addrspace(1) %image, ptr %held\n%again = load ptr addrspace(1), ptr %held
            %width = call i32 @_Z15get_image_width14ocl_image2d_ro(ptr addrspace(1) %again)\nret i32 %width\n}",
        step: "",
    },
    Shape {
        passes: &["address-spaces"],
        flags: OLD,
        once: "%view = type { ptr addrspace(4), i64 }",
        each: "",
        step: "%v# = alloca %view\n%g# = addrspacecast ptr addrspace(1) %out to ptr addrspace(4)
            store ptr addrspace(4) %g#, ptr %v#\n%n# = getelementptr i8, ptr %v#, i64 8\nstore i64 #, ptr %n#
            %p# = load ptr addrspace(4), ptr %v#\nstore i32 1, ptr addrspace(4) %p#",
    },
    Shape {
        passes: &["select", "gpu-limits", "gpu-builtins", "gpu-float-bits", "gpu-constructors", "gpu-kernels", "gpu-initializers", "relocate"],
        flags: "read --target nvptx64-nvidia-cuda --kernel test",
        once: "declare i64 @_Z13get_global_idj(i32)",
        each: "@g# = addrspace(1) global i64 0",
        step: "%id# = call i64 @_Z13get_global_idj(i32 0)\n%a# = alloca i64
            %c# = addrspacecast ptr %a# to ptr addrspace(4)\nstore i64 %id#, ptr addrspace(4) %c#
            store i64 %id#, ptr addrspace(1) @g#\n%d# = uitofp i64 %id# to double\nstore double %d#, ptr %a#, align 4",
    },
    Shape {
        passes: &["vulkan-limits", "vulkan-builtins", "vulkan-libclc", "vulkan-by-value", "vulkan-values", "vulkan-relocations", "vulkan-copies", "vulkan-floats", "vulkan-intrinsics"],
        flags: "write --env vulkan1.3",
        once: "declare <2 x float> @_Z6vload2mPKf(i64, ptr)\ndeclare i32 @_Z3clzj(i32)
            define internal float @half(ptr byval([2 x float]) %pair) {
            %both = call <2 x float> @_Z6vload2mPKf(i64 0, ptr %pair)\n%x = extractelement <2 x float> %both, i32 0
            ret float %x\n}",
        each: "@h# = addrspace(1) global i32 0\n@g# = addrspace(1) global ptr addrspace(1) @h#",
        step: "%c# = icmp eq i32 %x#, #\nbr i1 %c#, label %loop#, label %join#\nloop#:
            %pair# = call <2 x float> @_Z6vload2mPKf(i64 0, ptr %slot)\n%f# = call float @half(ptr byval([2 x float]) %slot)
            %q# = fdiv float 1.0, %f#\n%more# = fcmp olt float %q#, 2.0\nbr i1 %more#, label %loop#, label %join#\njoin#:
            call void @llvm.memcpy(ptr %slot, ptr addrspace(1) @g#, i32 %x#, i1 false)\n%x~ = call i32 @_Z3clzj(i32 %x#)",
    },
    Shape {
        passes: &["builtin-copies", "narrow-lanes"],
        flags: "read",
        once: "OpCapability Kernel OpMemoryModel Physical64 OpenCL OpDecorate %size BuiltIn GlobalSize
            %void = OpTypeVoid %bool = OpTypeBool %long = OpTypeInt 64 0 %one = OpConstant %long 1
            %sizes = OpTypeVector %long 3 %flags = OpTypeVector %bool 4 %signature = OpTypeFunction %void
            %to_sizes = OpTypePointer CrossWorkgroup %sizes %to_flags = OpTypePointer Function %flags
            %to_bool = OpTypePointer Function %bool %size = OpVariable %to_sizes CrossWorkgroup
            %test = OpFunction %void None %signature %entry = OpLabel %slot = OpVariable %to_flags Function",
        each: "",
        step: "%lane# = OpAccessChain %to_bool %slot %one %flag# = OpLoad %bool %lane#
            %either# = OpSelect %to_sizes %flag# %size %size %value# = OpLoad %sizes %either#",
    },
];

fn text(shape: &Shape, size: usize) -> String {
    let repeated = |pattern: &str| {
        let mut text = String::new();
        for number in 0..size {
            writeln!(text, "{}", pattern.replace('#', &number.to_string()).replace('~', &(number + 1).to_string()))
                .unwrap();
        }
        text
    };
    let head = "define spir_kernel void @test(ptr addrspace(1) %out, i32 %x0) {\n%slot = alloca i64";
    let (each, steps) = (repeated(shape.each), repeated(shape.step));
    if shape.is_spirv() {
        return format!("{}\n{steps}OpReturn OpFunctionEnd\n", shape.once);
    }
    format!("target triple = \"spir64\"\n{}\n{each}{head}\n{steps}ret void\n}}\n", shape.once)
}

fn instructions(spivot: &Path, shape: &Shape, size: usize) -> f64 {
    let folder = tempfile::tempdir().unwrap();
    let in_folder = |command: &mut Command| run(command.current_dir(&folder)).unwrap();
    std::fs::write(folder.path().join("in"), text(shape, size)).unwrap();
    if shape.is_spirv() {
        in_folder(tool("spirv-as").args(["in", "-o", "in"]));
    } else if shape.flags.starts_with("read") {
        in_folder(Command::new(spivot).args(["write", "in", "-o", "in"]));
    }
    let counting = ["--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=counts"];
    in_folder(
        tool("valgrind").args(counting).arg(spivot).args(shape.flags.split(' ')).args(["in", "-j1", "-o", "out"]),
    );
    let counts = std::fs::read_to_string(folder.path().join("counts")).unwrap();
    counts.lines().find_map(|line| line.strip_prefix("summary: ")).unwrap().trim().parse().unwrap()
}

fn check(shapes: impl Iterator<Item = &'static Shape>) {
    // Debian's valgrind gives up on a program with newer debug information than it knows.
    let folder = tempfile::tempdir().unwrap();
    let spivot = folder.path().join("spivot");
    run(tool("llvm-strip-22").args([env!("CARGO_BIN_EXE_spivot"), "-o"]).arg(&spivot)).unwrap();
    let mut faults = String::new();
    for shape in shapes {
        let [start, small, large] = [1, SMALL, FACTOR * SMALL].map(|size| instructions(&spivot, shape, size));
        let growth = (large - start) / (small - start);
        if growth > TOLERANCE * FACTOR as f64 {
            writeln!(faults, "{:?}: {FACTOR} times the input takes {growth:.1} times the work", shape.passes).unwrap();
        }
    }
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn half_of_the_passes_grow_linearly() {
    check(SHAPES.iter().step_by(2));
}

#[test]
fn the_other_half_does_too() {
    check(SHAPES.iter().skip(1).step_by(2));
}

#[test]
fn every_pass_has_a_shape() {
    for pass in for_spirv::pass_names()
        .chain(from_spirv::pass_names())
        .chain(for_gpu::pass_names())
        .chain(for_vulkan::pass_names())
    {
        assert!(SHAPES.iter().any(|shape| shape.passes.contains(&pass)), "{pass}");
    }
}
