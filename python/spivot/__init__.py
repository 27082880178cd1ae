"""Translates LLVM IR to SPIR-V for OpenCL, and back.

    module = spivot.write(ir, max_version="1.2")
    spivot.info(module).kernels[0].name
    bitcode = spivot.read(module, llvm=19, builtins="cl2.0")

A failure raises `Error`, and warnings go through the module `warnings` as `TranslationWarning`. Every call releases
the interpreter's lock, so threads translate side by side.

Every input may be hostile.
"""

from __future__ import annotations

import sysconfig
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Literal, overload

from . import _native
from ._diagnostics import Error, ErrorKind, Location, TranslationWarning
from ._info import Argument, Import, Info, Kernel, Placement, SpecConstant, parse_info
from ._options import ReadOptions, RemangleOptions, WriteOptions, as_flags

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = [
    "Argument",
    "Error",
    "ErrorKind",
    "Import",
    "Info",
    "Kernel",
    "Location",
    "Placement",
    "ReadOptions",
    "RemangleOptions",
    "SpecConstant",
    "TranslationWarning",
    "WriteOptions",
    "diff",
    "disassemble",
    "info",
    "read",
    "remangle",
    "remangle_symbol",
    "roundtrip",
    "write",
]
__version__ = _native.VERSION

_Binary = bytes | bytearray | memoryview
_Source = _Binary | str
_Sources = _Source | list[_Source] | list[bytes] | list[str] | tuple[_Source, ...] | Mapping[str, _Source]
_Language = Literal["opencl", "sycl"]


def _as_bytes(data: _Binary | str) -> bytes:
    """Copies a mutable buffer, which another thread could change during the call."""
    if isinstance(data, str):
        return data.encode()
    return data if isinstance(data, bytes) else memoryview(data).tobytes()


def _deliver(output: tuple[bytes, list[TranslationWarning]]) -> bytes:
    data, found = output
    for warning in found:
        warnings.warn(warning, stacklevel=3)
    return data


def _files(sources: _Sources, *, are_libraries: bool) -> list[tuple[str, bytes, bool]]:
    if isinstance(sources, Mapping):
        return [(name, _as_bytes(content), are_libraries) for name, content in sources.items()]
    kind = "library" if are_libraries else "input"
    if isinstance(sources, list | tuple):
        return [(f"{kind} {number}", _as_bytes(content), are_libraries) for number, content in enumerate(sources, 1)]
    return [(kind if are_libraries else "", _as_bytes(sources), are_libraries)]


def write(ir: _Sources, *, libraries: _Sources = (), **options: Unpack[WriteOptions]) -> bytes:
    """Translates LLVM IR, as text or bitcode, to a SPIR-V module.

    Several inputs are linked: give a list, or a mapping from the names that messages are to use. An input may also be
    SPIR-V or an ar archive. Of `libraries`, only what the program uses comes in.

    The other keywords are the flags of `spivot write`, such as `max_version="1.2"`, `env="opencl3.0"` and
    `whole_program=True`. `WriteOptions` lists them.
    """
    files = _files(ir, are_libraries=False) + _files(libraries, are_libraries=True)
    flags = as_flags(options, WriteOptions)
    if (options.get("env") or "").startswith("vulkan"):
        libclc = Path(sysconfig.get_path("data"), "share/spivot/nvptx64--.bc")
        flags += [f"--libclc={libclc}"] * libclc.is_file()
    return _deliver(_native.write(files, flags))


@overload
def read(module: _Binary, *, text: Literal[False] = False, **options: Unpack[ReadOptions]) -> bytes: ...
@overload
def read(module: _Binary, *, text: Literal[True], **options: Unpack[ReadOptions]) -> str: ...
@overload
def read(module: _Binary, *, text: bool, **options: Unpack[ReadOptions]) -> bytes | str: ...
def read(module: _Binary, *, text: bool = False, **options: Unpack[ReadOptions]) -> bytes | str:
    """Translates a SPIR-V module to LLVM bitcode, or with `text=True` to a string.

    The keywords are the flags of `spivot read`, such as `llvm=19`, `builtins="cl2.0"` and `spec_const={1: 0.5}`.
    `ReadOptions` lists them.
    """
    ir = _deliver(_native.read(_as_bytes(module), as_flags(options, ReadOptions) + ["--text"] * text))
    return ir.decode() if text else ir


def info(module: _Binary) -> Info:
    """Tells what a SPIR-V module offers, and what it needs of a driver."""
    return parse_info(_native.info(_as_bytes(module)))


def disassemble(module: _Binary) -> str:
    """Gives a SPIR-V module as assembly text, which spirv-as takes."""
    return _native.disassemble(_as_bytes(module))


def diff(first: _Binary, second: _Binary) -> str | None:
    """Gives a unified diff of two SPIR-V modules, or None if they differ only in ids, names and declarations' order."""
    return _native.diff(_as_bytes(first), _as_bytes(second))


def roundtrip(source: _Binary | str, **options: Unpack[WriteOptions]) -> str | None:
    """Writes, reads and writes again, and compares the two modules as `diff` does. SPIR-V input is read first."""
    return _native.roundtrip(_as_bytes(source), as_flags(options, WriteOptions))


@overload
def remangle(
    ir: _Binary | str, *, to: _Language, text: Literal[False] = False, **options: Unpack[RemangleOptions]
) -> bytes: ...
@overload
def remangle(ir: _Binary | str, *, to: _Language, text: Literal[True], **options: Unpack[RemangleOptions]) -> str: ...
@overload
def remangle(ir: _Binary | str, *, to: _Language, text: bool, **options: Unpack[RemangleOptions]) -> bytes | str: ...
def remangle(
    ir: _Binary | str, *, to: _Language, text: bool = False, **options: Unpack[RemangleOptions]
) -> bytes | str:
    """Renames the builtins of an LLVM module between the mangling of OpenCL C and that of SYCL's C++.

    `to="opencl"` is for user code, and `to="sycl"` for a library. The result is LLVM 22 bitcode, or with `text=True`
    a string. `RemangleOptions` lists the other keywords.
    """
    flags = [f"--to={to}", *as_flags(options, RemangleOptions)]
    renamed = _deliver(_native.remangle(_as_bytes(ir), flags + ["--text"] * text))
    return renamed.decode() if text else renamed


def remangle_symbol(name: str, *, to: _Language, **options: Unpack[RemangleOptions]) -> list[str]:
    """Gives the names of one symbol in the other language: one in OpenCL C, one or more in C++."""
    return _native.remangle_symbol(name, [f"--to={to}", *as_flags(options, RemangleOptions)])
