#!/usr/bin/env python3
"""Writes src/cli/usual_functions.txt: the functions that typical runs call, which build.rs has the linker put together.

Usage: scripts/list_usual_functions.py PROGRAM BITCODE...

PROGRAM is a release build that still has its symbols. The files are typical inputs, such as those that
scripts/benchmark.sh leaves in target/benchmark/typical. It needs valgrind.
"""

import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import fmean

LIST = Path(__file__).resolve().parent.parent / "src/cli/usual_functions.txt"
# Callgrind numbers the functions as it meets them.
FUNCTION = re.compile(r"^c?fn=\((\d+)\) ([^'\s]+)", re.MULTILINE)
# Rust's functions have sections of their own, which the linker can move. build.rs places those that run first.
RUST_SYMBOL = re.compile(r"^(\w+) [tT] (?!\S*ARGV_INIT_ARRAY)(_ZN\S+|_R\S+)$", re.MULTILINE)
# Of glibc it can move only whole members of the archive.
LIBC_SYMBOL = re.compile(r":([^:]+\.o):\w+ [tTWi] (\S+)$", re.MULTILINE)
# A member with such a name has a twin for each kind of processor, and valgrind picks its own.
PROCESSOR = re.compile(r"-(avx|sse)\S*\.o")
# These register the kernel's vDSO at every start. Valgrind gives a program none.
UNSEEN = {"dl-object.o", "dl-setup_hash.o", "strcmp-[ae]v*.o"}


def synonyms(program: str) -> dict[str, list[str]]:
    """Gives for each function all names that its code has, since equal functions are merged."""
    by_address: dict[str, list[str]] = {}
    symbols = subprocess.run(["nm", program], check=True, capture_output=True, text=True).stdout
    for address, name in RUST_SYMBOL.findall(symbols):
        by_address.setdefault(address, []).append(name)
    return {name: names for names in by_address.values() for name in names}


def libc_members() -> dict[str, list[str]]:
    """Gives for each function of glibc a pattern for the member that has it."""
    archive = subprocess.run(["cc", "-print-file-name=libc.a"], check=True, capture_output=True, text=True).stdout
    symbols = subprocess.run(["nm", "-A", archive.strip()], check=True, capture_output=True, text=True).stdout
    return {name: [PROCESSOR.sub("-[ae]v*.o", member)] for member, name in LIBC_SYMBOL.findall(symbols)}


def called(command: list[str], folder: Path, names: dict[str, list[str]]) -> dict[str, float]:
    """Gives for each function of a run the share of the others that were called before it."""
    profile = folder / "profile"
    flags = ["--tool=callgrind", "--demangle=no", f"--callgrind-out-file={profile}"]
    subprocess.run(["valgrind", *flags, *command], check=True, capture_output=True)
    met = sorted((int(number), function) for number, function in FUNCTION.findall(profile.read_text()))
    order = dict.fromkeys(name for _, function in met for name in names.get(function, []))
    return {name: position / len(order) for position, name in enumerate(order)} | dict.fromkeys(UNSEEN, 0.0)


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    program, *files = sys.argv[1:]
    names = synonyms(program)
    if not names:
        sys.exit(f"error: {program} has no symbols; build it with `cargo rustc --release --bin spivot -- -Cstrip=none`")
    names |= libc_members()
    writes: dict[str, list[float]] = defaultdict(list)
    reads: dict[str, list[float]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        module, bitcode = str(folder / "module.spv"), str(folder / "module.bc")
        for index, file in enumerate(files):
            # Both command lines get their turn.
            write, read = (["write"], ["read"]) if index % 4 == 3 else (["llvm-spirv"], ["llvm-spirv", "-r"])
            for times, command in (writes, [*write, file, "-o", module]), (reads, [*read, module, "-o", bitcode]):
                for function, time in called([program, *command], folder, names).items():
                    times[function].append(time)

    def place(function: str) -> tuple[int, float, str]:
        """What both directions often call lies between what each does, and what is rarely called lies outside."""
        often_written, often_read = (2 * len(times[function]) > len(files) for times in (writes, reads))
        if often_written or often_read:
            group = 2 if often_written and often_read else 1 if often_written else 3
        else:
            group = 0 if len(writes[function]) >= len(reads[function]) else 4
        return group, fmean(writes[function] if group <= 2 else reads[function]), function

    LIST.write_text("".join(f"{function}\n" for function in sorted(writes.keys() | reads.keys(), key=place)))


if __name__ == "__main__":
    main()
