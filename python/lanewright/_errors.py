"""The package's exceptions. Their arguments after the first have defaults, so that they survive pickling."""

from collections.abc import Iterable
from typing import Literal, NamedTuple


class Diagnostic(NamedTuple):
    """One message of the compiler. Lines and columns count from 1, and a column counts bytes."""

    severity: Literal["error", "warning"]
    file: str | None
    line: int | None
    column: int | None
    message: str
    text: str
    """All of it, with the source line and the notes."""


class Error(Exception):
    """The base of the package's exceptions."""


class CompileError(Error):
    """The source has errors, or something that it needs is missing."""

    def __init__(self, message: str, diagnostics: Iterable[Diagnostic] = ()) -> None:
        super().__init__(message)
        self.diagnostics = list(diagnostics)


class CheckError(Error):
    """A call with `check=True` has a memory error. `lane` is None if the operation is uniform."""

    def __init__(
        self, message: str, kind: str = "", file: str | None = None, line: int | None = None, lane: int | None = None
    ) -> None:
        super().__init__(message)
        self.kind = kind
        self.file = file
        self.line = line
        self.lane = lane


class CompileWarning(UserWarning):
    """A warning of the compiler."""
