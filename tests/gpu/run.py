#!/usr/bin/env python3
"""Runs what spivot reads for NVIDIA's GPUs on a real one. It needs that GPU, and so is no part of CI.

The suite's executable cases run through OpenCL and through CUDA, and piglit's OpenCL tests through OpenCL.
Without an option the script builds the PTX and runs it. Where the GPU is in another machine, --pack builds a folder
that needs only Python and NVIDIA's driver there: run its copy of this script with --packed.
"""

import argparse
import json
import os
import re
import shutil
import struct
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import piglit
from drivers import DRIVERS, Argument, Buffer, DriverError, Local

HERE = Path(__file__).resolve().parent
SECONDS = 60

# The tests that fail for a reason outside spivot, by the names of their files.
KNOWN_FAULTS = {
    "amdgcn-f32-inline-immediates.cl": "it counts on -cl-denorms-are-zero, a permission that SPIR-V does not carry",
}


def pack(folder: Path, with_piglit: bool) -> None:
    root = HERE.parents[1]
    built = root / "target/suite/for-gpus"
    shutil.rmtree(built, ignore_errors=True)
    command = ["cargo", "test", "--workspace", "--test", "suite", "--", "--quiet", "for-gpus/"]
    subprocess.run(command, cwd=root, env=os.environ | {"SPIVOT_WITH_CUDA": "1"}, check=True)
    for case in [launch.parent for launch in built.rglob("launch.json")] + list(built.glob("gpus/kernels.cl-*")):
        copy = folder / "cases" / case.relative_to(built)
        copy.mkdir(parents=True)
        for file in [*case.glob("*.ptx"), *case.glob("launch.json")]:
            shutil.copy(file, copy)
    for script in HERE.glob("*.py"):
        shutil.copy(script, folder)
    if with_piglit:
        piglit.pack(root, folder / "piglit")


def launch(ptx: Path) -> None:
    """Prints what the kernel prints, and then its output words."""
    arguments: list[Argument]
    if (description := ptx.with_name("launch.json")).exists():
        it = json.loads(description.read_text())["launch"]
        arguments = [Buffer([0] * it["output_words"]), Buffer(it["input"])]
        kernel, group, groups = it["kernel"], (it["work_items"], 1, 1), it["work_groups"]
    else:
        # gpus/kernels.cl increments the second step, and scales it.
        arguments = [Buffer([0, 0]), struct.pack("3iq", 5, 6, 7, 1000), Local(64), Buffer([1, 3, 1, 3])]
        kernel, group, groups = "test", (8, 4, 1), 1
    words = DRIVERS[ptx.stem]().run(ptx.read_bytes(), kernel, arguments, group, groups)
    print("\n" + json.dumps(words))


def as_regex(pattern: str) -> str:
    """FileCheck's patterns have regular expressions in double braces, and ignore the amount of space."""
    parts = re.split(r"\{\{(.*?)\}\}", pattern)
    return "".join(part if at % 2 else " +".join(map(re.escape, re.split(" +", part))) for at, part in enumerate(parts))


def check_case(ptx: Path) -> str:
    """A kernel runs in a process of its own, which it may crash."""
    description = ptx.with_name("launch.json")
    case = json.loads(description.read_text()) if description.exists() else {"expected": [7000, 0], "printed": []}
    command = [sys.executable, __file__, "--launch", str(ptx)]
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=SECONDS, check=False)
    except subprocess.TimeoutExpired:
        return "failed: it does not end"
    if done.returncode:
        return f"failed: {done.stderr.strip()[-300:]}"
    printed, _, last = done.stdout.rstrip().rpartition("\n")
    pairs = enumerate(zip(json.loads(last), case["expected"], strict=True))
    if wrong := [f"out[{at}] is {got:#x}, not {wanted:#x}" for at, (got, wanted) in pairs if got != wanted]:
        return f"failed: {'; '.join(wrong[:8])}"
    if not re.search("(?s:.*)".join(map(as_regex, case["printed"])), printed):
        return f"failed: it prints {printed!r}"
    return "passed"


def report(title: str, outcomes: Iterable[tuple[Path, str]]) -> bool:
    counts: Counter[str] = Counter()
    for path, outcome in outcomes:
        if outcome.startswith("failed") and path.name in KNOWN_FAULTS:
            outcome = f"with known faults: {KNOWN_FAULTS[path.name]}"
        counts[outcome.partition(":")[0]] += 1
        if ":" in outcome:
            print(f"{path}: {outcome}", flush=True)
    print(f"{title}: {', '.join(f'{count} {kind}' for kind, count in counts.most_common())}", flush=True)
    return counts["passed"] > 0 and counts["failed"] == 0


def run(folder: Path) -> bool:
    verdicts = []
    with ThreadPoolExecutor(8) as pool:
        for triple in DRIVERS:
            files = sorted(folder.glob(f"cases/**/{triple}.ptx"))
            names = [file.parent.relative_to(folder) for file in files]
            verdicts.append(report(triple, zip(names, pool.map(check_case, files), strict=True)))
        if (folder / "piglit").exists():
            verdicts.append(report("piglit", piglit.run(folder / "piglit", pool)))
    return all(verdicts)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    step = parser.add_mutually_exclusive_group()
    step.add_argument("--pack", type=Path, metavar="FOLDER", help="only build, into a new folder")
    step.add_argument("--packed", action="store_true", help="only run what lies beside this script")
    step.add_argument("--launch", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--without-piglit", action="store_true", help="build the suite's cases alone")
    args = parser.parse_args()
    if args.pack:
        args.pack.mkdir(parents=True)
        pack(args.pack.resolve(), not args.without_piglit)
        return 0
    if args.launch:
        launch(args.launch)
        return 0
    try:
        for driver in DRIVERS.values():
            driver()
    except (OSError, DriverError) as error:
        sys.exit(f"error: this needs an NVIDIA GPU and its driver: {error}")
    if args.packed:
        return 0 if run(HERE) else 1
    with tempfile.TemporaryDirectory() as folder:
        pack(Path(folder), not args.without_piglit)
        return 0 if run(Path(folder)) else 1


if __name__ == "__main__":
    sys.exit(main())
