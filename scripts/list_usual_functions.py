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
from collections import Counter
from pathlib import Path

LIST = Path(__file__).resolve().parent.parent / "src/cli/usual_functions.txt"
FUNCTION = re.compile(r"^c?fn=([^'\s]+)", re.MULTILINE)
# Rust's functions have sections of their own, which the linker can move. build.rs places those that run first.
RUST_SYMBOL = re.compile(r"^(\w+) [tT] (?!\S*ARGV_INIT_ARRAY)(_ZN\S+|_R\S+)$", re.MULTILINE)
# Of glibc it can move only whole members of the archive.
LIBC_SYMBOL = re.compile(r":([^:]+\.o):\w+ [tTWi] (\S+)$", re.MULTILINE)
# A member with such a name has a twin for each kind of processor, and valgrind picks its own.
PROCESSOR = re.compile(r"-(avx|sse)\S*\.o")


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


def called(command: list[str], folder: Path, names: dict[str, list[str]]) -> set[str]:
    profile = folder / "profile"
    flags = ["--tool=callgrind", "--demangle=no", "--compress-strings=no", f"--callgrind-out-file={profile}"]
    subprocess.run(["valgrind", *flags, *command], check=True, capture_output=True)
    return {name for function in FUNCTION.findall(profile.read_text()) for name in names.get(function, [])}


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    program, *files = sys.argv[1:]
    names = synonyms(program)
    if not names:
        sys.exit(f"error: {program} has no symbols; build it with `cargo rustc --release --bin spivot -- -Cstrip=none`")
    names |= libc_members()
    writes: Counter[str] = Counter()
    reads: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        module, bitcode = str(folder / "module.spv"), str(folder / "module.bc")
        for index, file in enumerate(files):
            # Both command lines get their turn.
            write, read = (["write"], ["read"]) if index % 4 == 3 else (["llvm-spirv"], ["llvm-spirv", "-r"])
            writes.update(called([program, *write, file, "-o", module], folder, names))
            reads.update(called([program, *read, module, "-o", bitcode], folder, names))

    def place(function: str) -> tuple[int, str]:
        """What both directions often call lies between what each does, and what is rarely called lies outside."""
        often_written, often_read = (2 * counts[function] > len(files) for counts in (writes, reads))
        if often_written or often_read:
            return (2 if often_written and often_read else 1 if often_written else 3), function
        return (0 if writes[function] >= reads[function] else 4), function

    LIST.write_text("".join(f"{function}\n" for function in sorted(writes.keys() | reads.keys(), key=place)))


if __name__ == "__main__":
    main()
