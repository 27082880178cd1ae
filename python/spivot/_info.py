"""What `info` tells of a module. Names are spelt as in the SPIR-V specification, and are in the module's order."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Placement:
    """Where a Vulkan host puts something. The manual's page on Vulkan lists the kinds."""

    kind: str
    set: int | None
    binding: int | None
    offset: int | None
    """In the uniform buffer of that binding, or without one in the push constants."""
    size: int | None
    spec_id: int | None
    value: int | None
    data: bytes


@dataclass(frozen=True)
class Argument:
    """An argument of a kernel."""

    name: str | None
    type: str
    """Such as "i32", "global f32x4*" or "read_only image2D"."""
    placement: Placement | None = None
    """Only a Vulkan module has one."""


@dataclass(frozen=True)
class Kernel:
    """An entry point."""

    name: str
    arguments: list[Argument]
    execution_modes: list[str]
    """Each with its operands, such as "LocalSize 64 1 1"."""
    resources: list[Placement] = field(default_factory=list)
    """What a Vulkan host must tell this kernel about its images and samplers."""


@dataclass(frozen=True)
class SpecConstant:
    """A specialization constant."""

    id: int
    name: str | None
    type: str
    """Such as "i1", "i32" or "f64"."""
    size: int
    """In bytes."""
    default: str
    """As the option `spec_const` takes it."""


@dataclass(frozen=True)
class Import:
    """A symbol that a driver or a linker must provide."""

    name: str
    kind: Literal["function", "variable"]


@dataclass(frozen=True)
class Info:
    """What a module offers, and what it needs of a driver. The fields are the keys of `spivot info --json`."""

    version: str
    addressing_model: str
    memory_model: str
    environment: str | None
    """The earliest environment that may accept the module, such as "opencl1.2"."""
    features: list[str]
    """The optional features that a device must have, by OpenCL's or Vulkan's names."""
    broken_rule: str | None
    """Why there is no `environment`."""
    capabilities: list[str]
    extensions: list[str]
    instruction_sets: list[str]
    kernels: list[Kernel]
    spec_constants: list[SpecConstant]
    imports: list[Import]
    resources: list[Placement] = field(default_factory=list)
    """What a Vulkan host must give every kernel, beside its arguments."""


def _as_placement(fields: dict[str, Any]) -> Any:
    return Placement(**fields | {"data": bytes.fromhex(fields["data"])}) if "spec_id" in fields else fields


def parse_info(text: str) -> Info:
    fields = json.loads(text, object_hook=_as_placement)
    for kernel in fields["kernels"]:
        kernel["arguments"] = [Argument(**argument) for argument in kernel["arguments"]]
    for key, record in [("kernels", Kernel), ("spec_constants", SpecConstant), ("imports", Import)]:
        fields[key] = [record(**item) for item in fields[key]]
    return Info(**fields)
