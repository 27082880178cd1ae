"""piglit's OpenCL program tests, from Debian's package. Its own tester runs each, with our PTX in place of the source."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from pathlib import Path

FOLDERS = ["tests/cl/program/execute", "generated_tests/cl"]
TESTER = "bin/cl-program-tester"
SECONDS = 120


def tests_in(folder: Path) -> list[Path]:
    files = sorted(file for part in FOLDERS for file in (folder / part).rglob("*"))
    is_test = [file for file in files if file.suffix in (".cl", ".program_test")]
    return [file for file in is_test if "[config]" in file.read_text(errors="replace")]


def pack(root: Path, folder: Path) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        subprocess.run(["apt-get", "download", "-qq", "piglit", "libegl1", "libglvnd0"], cwd=temporary, check=True)
        for package in Path(temporary).glob("*.deb"):
            parts = [*FOLDERS, TESTER, "lib/libpiglitutil*"] if package.name.startswith("piglit") else ["lib*.so*"]
            wanted = shlex.join(f"*/{part}" for part in parts)
            unpack = f"dpkg-deb --fsys-tarfile {shlex.quote(str(package))} | tar -x --wildcards {wanted}"
            subprocess.run(unpack, shell=True, cwd=temporary, check=True)
        shutil.copytree(next(Path(temporary).glob("usr/lib/*/piglit")), folder)
        for library in Path(temporary).glob("usr/lib/*/lib*.so.?"):
            shutil.copy(library, folder / "lib")
    shim = Path(__file__).with_name("load_ptx.c")
    subprocess.run(["cc", "-shared", "-fPIC", shim, "-lOpenCL", "-o", folder / "lib/load_ptx.so"], check=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(partial(build, root), tests_in(folder)))


def build(root: Path, test: Path) -> None:
    """Leaves the PTX beside the test, or else the outcome of the test."""
    config = dict(re.findall(r"^\s*(\w+)\s*:[ \t]*([^#\n]*)", test.read_text(errors="replace"), re.MULTILINE))
    source = test.parent / config.get("program_source_file", test.name).strip()
    standard = "CL2.0" if int(config.get("clc_version_min", 12)) >= 20 else "CL1.2"
    tools = Path(
        os.environ.get("SPIVOT_TOOLS") or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "spivot")
    )
    variables = {
        "PATH": f"{root / 'target/debug'}:{os.environ['PATH']}",
        "LIBDEVICE": str(tools / "cuda/nvvm/libdevice/libdevice.10.bc"),
    }
    run = partial(subprocess.run, capture_output=True, text=True, env=os.environ | variables)
    with tempfile.TemporaryDirectory() as temporary:
        bitcode, module, ptx = (f"{temporary}/test.{extension}" for extension in ("bc", "spv", "ptx"))
        flags = [f"-cl-std={standard}", "-O3", "-w", *shlex.split(config.get("build_options", ""))]
        if run(["clang-22", "--target=spir64", "-emit-llvm", "-c", *flags, "-xcl", source, "-o", bitcode]).returncode:
            outcome = "not compiled by clang"
        elif (done := run(["spivot", "write", bitcode, "-o", module])).returncode:
            outcome = f"failed: {done.stderr}"
        elif (done := run([root / "examples/gpu/build.sh", module, ptx])).returncode:
            outcome = "refused for images" if "has no images" in done.stderr else f"failed: {done.stderr}"
        else:
            shutil.copy(ptx, f"{test}.ptx")
            return
    Path(f"{test}.outcome").write_text(outcome)


def check(folder: Path, test: Path) -> str:
    if (outcome := Path(f"{test}.outcome")).exists():
        return outcome.read_text()
    libraries = ":".join(filter(None, [str(folder / "lib"), os.environ.get("LD_LIBRARY_PATH")]))

    def tester(**variables: str) -> str:
        environment = os.environ | {"LD_LIBRARY_PATH": libraries} | variables
        command = ["timeout", str(SECONDS), str(folder / TESTER), str(test)]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, errors="replace", check=False)
        return done.stdout + done.stderr

    passed = '{"result": "pass" }'
    printed = tester(LD_PRELOAD=str(folder / "lib/load_ptx.so"), SPIVOT_PTX=f"{test}.ptx")
    if passed in printed and "the PTX is loaded" in printed:
        return "passed"
    if '{"result": "skip" }' in printed:
        return "skipped by piglit"
    if passed not in tester():
        return "wrong from source too: NVIDIA's own compiler does not pass it"
    return "failed: " + " ".join(re.findall(r"(?im)^.*(?:error|expect|fail).*$", printed)[:4])[:400]


def run(folder: Path, pool: Executor) -> Iterator[tuple[Path, str]]:
    tests = tests_in(folder)
    return zip((test.relative_to(folder) for test in tests), pool.map(partial(check, folder), tests), strict=True)
