"""Tests the installed package. tests/release/python.rs installs it in a fresh environment, and runs this file."""

import pickle
import re
import subprocess
import sys
import threading
import warnings
from importlib import metadata
from pathlib import Path

import llvmlite.binding
import pytest

import spivot

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
PROGRAMS = Path(sys.executable).parent
SAXPY = (EXAMPLES / "saxpy.ll").read_text()
TRIPLE = 'target triple = "spir64-unknown-unknown"\n'
COUNTER = TRIPLE + "define i64 @probe() {\n%t = call i64 @llvm.readcyclecounter()\nret i64 %t\n}"
SPECIALIZED = (
    TRIPLE
    + """
    define spir_kernel void @set(ptr addrspace(1) %factor, ptr addrspace(1) %flag) {
      %f = call spir_func float @_Z20__spirv_SpecConstantif(i32 3, float 1.5)
      %b = call spir_func i1 @_Z20__spirv_SpecConstantib(i32 4, i1 false)
      %wide = select i1 %b, i32 70, i32 80
      store float %f, ptr addrspace(1) %factor
      store i32 %wide, ptr addrspace(1) %flag
      ret void
    }
    declare spir_func float @_Z20__spirv_SpecConstantif(i32, float)
    declare spir_func i1 @_Z20__spirv_SpecConstantib(i32, i1)"""
)


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


def test_a_kernel_goes_both_ways() -> None:
    module = spivot.write(SAXPY, max_version="1.2", env="opencl3.0")
    bitcode = spivot.read(module, llvm=19, builtins="cl2.0")
    loaded = llvmlite.binding.parse_bitcode(bitcode)
    loaded.verify()
    assert {"saxpy", "_Z13get_global_idj"} <= {function.name for function in loaded.functions}
    assert spivot.diff(module, spivot.write(bitcode, max_version="1.2", env="opencl3.0")) is None
    assert "define spir_kernel void @saxpy(" in spivot.read(module, text=True)


def test_input_is_text_or_any_buffer() -> None:
    data = SAXPY.encode()
    assert spivot.write(SAXPY) == spivot.write(data) == spivot.write(bytearray(data)) == spivot.write(memoryview(data))
    for wrong in [7, None, EXAMPLES / "saxpy.ll"]:
        with pytest.raises(TypeError):
            spivot.write(wrong)


def test_several_inputs_are_linked(tmp_path: Path) -> None:
    caller = TRIPLE + "declare void @f()\ndefine spir_kernel void @k() {\ncall void @f()\nret void\n}"
    library = TRIPLE + "define void @f() {\nret void\n}\ndefine void @unused() {\nret void\n}"
    assert '"unused" Export' in spivot.disassemble(spivot.write([caller, spivot.write(library)]))
    (tmp_path / "library.ll").write_text(library)
    for module in [
        spivot.write(caller, libraries=library),
        spivot.write(caller, library=tmp_path / "library.ll"),
        spivot.write([caller, library, SAXPY], kernel="k"),
    ]:
        assert ([kernel.name for kernel in spivot.info(module).kernels], spivot.info(module).imports) == (["k"], [])
        assert "unused" not in spivot.disassemble(module)
    with pytest.raises(spivot.Error, match="(?s)one.ll.*two.ll"):
        spivot.write({"one.ll": library, "two.ll": library})
    with pytest.raises(spivot.Error, match="`f`"):
        spivot.write(caller, whole_program=True)


def test_info_describes_kernels_constants_and_imports() -> None:
    (kernel,) = spivot.info(spivot.write(SAXPY)).kernels
    assert (kernel.name, kernel.arguments[2]) == ("saxpy", spivot.Argument("a", "f32"))
    assert spivot.info(spivot.write(SAXPY, env="opencl3.0")).environment == "opencl1.2"
    first = spivot.info(spivot.write(SPECIALIZED)).spec_constants[0]
    assert (first.id, first.type, first.size, first.default) == (3, "f32", 4, "1.5")
    imports = spivot.info(spivot.write(COUNTER, allow_unknown_intrinsics=True)).imports
    assert imports == [spivot.Import("llvm.readcyclecounter", "function")]


def test_options_take_lists_mappings_and_none() -> None:
    assert spivot.write(SAXPY, max_version=None, keep_hints=False, ext=[]) == spivot.write(SAXPY)
    assert spivot.write(COUNTER, allow_unknown_intrinsics=["llvm.x", "llvm.read"])
    with pytest.raises(spivot.Error):
        spivot.write(COUNTER, allow_unknown_intrinsics=[])
    ir = spivot.read(spivot.write(SPECIALIZED), text=True, spec_const={3: 0.25, 4: True})
    assert "store float 2.500000e-01" in ir
    assert re.search("store i32 70|select i1 true", ir)
    assert "@saxpy(ptr addrspace(7)" in spivot.read(spivot.write(SAXPY), text=True, address_space_map={1: 7})
    with pytest.raises(TypeError, match="max_verison"):
        spivot.write(SAXPY, max_verison="1.2")


@pytest.mark.parametrize(
    ("command", "options"),
    [("write", spivot.WriteOptions), ("read", spivot.ReadOptions), ("remangle", spivot.RemangleOptions)],
)
def test_every_flag_is_a_keyword(command: str, options: type) -> None:
    flags = set(re.findall(r"^ +(?:-\w, )?--([\w-]+)", output_of(PROGRAMS / "spivot", command, "--help"), re.MULTILINE))
    flags -= {"help", "output", "time", "no-warnings", "print-after", "only", "text", "to", "symbol"}
    assert {flag.replace("-", "_") for flag in flags} == set(options.__annotations__)


def test_an_error_has_kind_place_and_help() -> None:
    with pytest.raises(spivot.Error) as raised:
        spivot.write(COUNTER)
    for error in [raised.value, pickle.loads(pickle.dumps(raised.value))]:
        assert error.kind is spivot.ErrorKind.UNKNOWN_INTRINSIC
        assert (error.place, error.location.function) == ("in function `probe`", "probe")
        assert "--allow-unknown-intrinsics" in error.help
        assert str(error) == f"{error.message}\n  --> {error.place}\n  help: {error.help}"


def test_bad_options_and_bad_input_differ_in_kind() -> None:
    with pytest.raises(spivot.Error, match="not for LLVM 3") as raised:
        spivot.read(spivot.write(SAXPY), llvm=3)
    assert (raised.value.kind, raised.value.place) == (spivot.ErrorKind.INVALID_OPTION, None)
    with pytest.raises(spivot.Error) as raised:
        spivot.write("\ndefine nonsense")
    assert (raised.value.kind, raised.value.location.line) == (spivot.ErrorKind.INVALID_INPUT, 2)
    for operation in [spivot.read, spivot.info, spivot.disassemble]:
        with pytest.raises(spivot.Error, match="SPIR-V"):
            operation(b"not a module")


def test_warnings_point_at_the_caller() -> None:
    broken = TRIPLE + "define void @f() !dbg !0 {\nret void\n}\n!0 = !{}"
    with pytest.warns(spivot.TranslationWarning, match="debug information") as caught:
        assert spivot.write(broken)
    assert caught[0].filename == __file__
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert spivot.write(SAXPY)


def test_modules_are_compared_and_listed() -> None:
    module = spivot.write(SAXPY)
    assert "ContractionOff" in spivot.diff(module, spivot.write(SAXPY, fp_contract="off"))
    assert spivot.roundtrip(SAXPY, split_fmuladd=True) is None
    assert "OpEntryPoint Kernel" in spivot.disassemble(module)


def test_names_are_remangled() -> None:
    assert spivot.remangle_symbol("_Z15__spirv_ocl_absl", to="sycl") == ["_Z15__spirv_ocl_absl", "_Z15__spirv_ocl_absx"]
    assert spivot.remangle_symbol("_Z15__spirv_ocl_absl", to="opencl", long=32) == ["_Z15__spirv_ocl_absi"]
    ir = "declare i64 @_Z15__spirv_ocl_absx(i64)"
    assert "@_Z15__spirv_ocl_absl(" in spivot.remangle(ir, to="opencl", text=True)
    assert spivot.remangle(ir, to="opencl").startswith(b"BC")


def test_other_threads_run_during_a_call() -> None:
    """With so long an interval, a thread runs only when the other gives the lock up of its own accord."""
    is_translating = False
    seen = threading.Event()
    finished = threading.Event()

    def watch() -> None:
        while not finished.wait(0.0001):
            if is_translating:
                seen.set()

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        is_translating = True
        assert any(spivot.write(SAXPY) and seen.is_set() for _ in range(5000))
    finally:
        is_translating = False
        finished.set()
        watcher.join()
        sys.setswitchinterval(interval)


def test_both_programs_are_installed(tmp_path: Path) -> None:
    assert output_of(PROGRAMS / "spivot", "--version") == f"spivot {spivot.__version__}\n"
    output_of(PROGRAMS / "llvm-spirv", EXAMPLES / "saxpy.ll", "-o", tmp_path / "saxpy.spv")
    assert (tmp_path / "saxpy.spv").read_bytes() == spivot.write(SAXPY, keep_hints=True)


def test_the_wheel_is_typed_and_needs_no_llvm() -> None:
    installed = metadata.distribution("spivot")
    assert installed.version == spivot.__version__
    assert {"py.typed", "_native.pyi", "_native.abi3.so"} <= {file.name for file in installed.files}
    for binary in [installed.locate_file("spivot/_native.abi3.so"), PROGRAMS / "spivot"]:
        assert not re.search("NEEDED.*(LLVM|python)", output_of("objdump", "-p", binary))


def test_the_example_runs_a_kernel() -> None:
    assert output_of(sys.executable, EXAMPLES / "python/squares.py") == "[0, 1, 4, 9, 16, 25, 36, 49]\n"


def test_a_vulkan_module_tells_where_its_arguments_go():
    info = spivot.info(spivot.write(SAXPY, env="vulkan1.3"))
    places = [argument.placement for argument in info.kernels[0].arguments]
    assert [(place.kind, place.offset) for place in places] == [("buffer", 16), ("buffer", 24), ("value", 32)]
    assert "bufferDeviceAddress" in info.features
    assert [place.kind for place in info.resources] == ["work_group_size", "global_offset"]
    assert (PROGRAMS.parent / "share/spivot/nvptx64--.bc").is_file()
