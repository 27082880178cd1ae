"""The keyword arguments of each operation. Each is the flag of the same name, and None leaves it at its default."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Literal, TypedDict


class WriteOptions(TypedDict, total=False):
    """The keywords of `write` and `roundtrip`."""

    library: str | PathLike[str] | Sequence[str | PathLike[str]] | None
    """The paths of modules or archives, of which only what the program uses comes in."""
    whole_program: bool
    """Says that nothing will be linked later, and keeps only kernels and what the host may reach."""
    kernel: str | Sequence[str] | None
    """Keeps only these kernels, and implies `whole_program`."""
    ext: str | Sequence[str] | None
    """Allows or rules out extensions, from left to right: "+all,-SPV_KHR_fma". None is allowed by default."""
    max_version: str | None
    """The highest SPIR-V version to use, such as "1.2"."""
    env: str | None
    """The OpenCL environment whose rules the module keeps, such as "opencl3.0"."""
    features: str | Sequence[str] | None
    """Adds or removes optional features of the environment: "+cl_khr_fp16,-cl_khr_fp64"."""
    keep_hints: bool
    """Lets hints such as nsw raise the version, up to `max_version`, instead of dropping them."""
    allow_unknown_intrinsics: bool | str | Sequence[str] | None
    """Imports intrinsics that have no translation: all, or those with one of these prefixes."""
    debug_info: Literal["none", "ocl-100", "nonsemantic-shader-100", "nonsemantic-shader-200"] | None
    allow_extra_diexpressions: bool
    """Keeps DWARF operations that the format of debug information does not list."""
    preserve_auxdata: bool
    """Carries function attributes and metadata in non-semantic instructions."""
    fp_contract: Literal["on", "off", "fast"] | None
    """Whether a driver may fuse floating-point operations: as the IR says, never, or always."""
    split_fmuladd: bool
    """Writes llvm.fmuladd as a multiplication and an addition, instead of mad."""
    kernel_arg_types: bool
    """Keeps the spelling of kernel arguments' types and qualifiers."""
    threads: int | None
    """The most threads to use; 0 chooses by the machine."""


class ReadOptions(TypedDict, total=False):
    """The keywords of `read`."""

    llvm: int | None
    """The release of LLVM that the IR is for, from 15 to 23; 22 by default."""
    target: str | None
    """Gives IR for a GPU, such as "nvptx64-nvidia-nvcl" or "amdgcn-amd-amdhsa"."""
    processor: str | None
    """The target's processor, such as "gfx1100". It answers HIP's questions about the processor."""
    library: str | PathLike[str] | Sequence[str | PathLike[str]] | None
    """The paths of modules or archives for the target, such as its libclc, of which what the IR uses comes in."""
    kernel: str | Sequence[str] | None
    """Keeps only these kernels and what they use."""
    address_space_map: str | Mapping[int, int] | None
    """Gives SPIR's address spaces other numbers."""
    function_address_space: int | None
    """Puts all functions in this address space."""
    handles_as_pointers: bool
    """Gives images, samplers and events as pointers, and not as target types."""
    builtins: Literal["spirv", "cl2.0", "cl1.2"] | None
    """The vocabulary in which the IR calls builtins."""
    mangling: Literal["spir", "named", "none"] | None
    builtin_globals: bool
    """Reads builtin variables as __spirv_BuiltIn* globals instead of calls."""
    spec_const: str | Mapping[int, float | str] | None
    """The values of specialization constants, by their SpecId."""
    kernel_arg_names: bool
    """Adds kernel_arg_name metadata."""
    kernel_arg_types: bool
    """Restores the spelling of kernel arguments' types and qualifiers."""
    function_pointer_address_space: bool
    """Puts functions whose address is taken in an address space of their own."""
    threads: int | None
    """The most threads to use; 0 chooses by the machine."""


class RemangleOptions(TypedDict, total=False):
    """The keywords of `remangle` and `remangle_symbol`, which describe the C++ side."""

    long: Literal[32, 64] | None
    """The bits in the host's long."""
    char: Literal["signed", "unsigned"] | None
    """The sign of the host's char."""
    default_space: Literal["generic", "private"] | None
    """The target's default address space."""


def as_flags(options: Mapping[str, object], known: type) -> list[str]:
    """Spells keyword arguments as flags. `known` is the class above that lists them."""
    flags = []
    for name, value in options.items():
        if name not in known.__annotations__:
            raise TypeError(f"unexpected keyword argument {name!r}; spivot.{known.__name__} lists the options")
        flag = "--" + name.replace("_", "-")
        if value is True:
            flags.append(flag)
        elif isinstance(value, Mapping):
            separator = "=" if name == "spec_const" else ":"
            flags += [f"{flag}={key}{separator}{str(item).lower()}" for key, item in value.items()]
        elif isinstance(value, Sequence) and not isinstance(value, str):
            flags += [f"{flag}={item}" for item in value]
        elif value is not None and value is not False:
            flags.append(f"{flag}={value}")
    return flags
