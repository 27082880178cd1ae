"""Errors and warnings. The native module constructs them, with their fields in this order."""

import enum
from dataclasses import dataclass


class ErrorKind(enum.Enum):
    """Why a call failed, for a program to act on."""

    INVALID_OPTION = "InvalidOption"
    """An option has a value that does not exist."""
    INVALID_INPUT = "InvalidInput"
    """The input is damaged, invalid or of another kind."""
    UNSUPPORTED = "Unsupported"
    """The input is valid, but the other side cannot express it."""
    NOT_ENABLED = "NotEnabled"
    """The input needs an extension, a feature or a version that the options rule out."""
    UNKNOWN_INTRINSIC = "UnknownIntrinsic"
    """The input calls an intrinsic that has no translation and is not allowed as an import."""
    LIMIT = "Limit"
    """The input passes a limit of SPIR-V or of spivot."""
    INTERNAL = "Internal"
    """A fault in spivot itself."""


@dataclass(frozen=True)
class Location:
    """Where a problem lies. Each part is None unless the input tells it."""

    text: str
    """All the known parts, as a message shows them."""
    file: str | None
    line: int | None
    column: int | None
    byte: int | None
    """The offset in bitcode."""
    word: int | None
    """The offset of a SPIR-V instruction, in words from the start of the module."""
    instruction: str | None
    function: str | None


class Diagnostic(Exception):
    """What errors and warnings share."""

    def __init__(self, message: str, location: Location, help: str | None) -> None:
        self.message = message
        self.location = location
        self.help = help

    @property
    def place(self) -> str | None:
        """The location as one line, such as "kernel.cl:12:9, in function `probe`"."""
        return self.location.text or None

    def __str__(self) -> str:
        place = f"\n  --> {self.place}" if self.place else ""
        advice = f"\n  help: {self.help}" if self.help else ""
        return self.message + place + advice


class Error(Diagnostic):
    """A failed call: its `kind`, what went wrong (`message`), where (`place`, `location`), and what to do (`help`)."""

    def __init__(self, message: str, location: Location, help: str | None, kind: ErrorKind) -> None:
        super().__init__(message, location, help)
        self.kind = kind


class TranslationWarning(Diagnostic, UserWarning):
    """Something that a successful translation left out or changed. It has the fields of an `Error`, but for `kind`."""
