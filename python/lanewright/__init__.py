"""Compiles ISPC to memory, and calls it on arrays.

>>> kernels = lanewright.compile("export uniform int twice(uniform int x) { return 2 * x; }")
>>> kernels.twice(21)
42
"""

import enum
import os
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from lanewright._errors import CheckError, CompileError, CompileWarning, Diagnostic, Error
from lanewright._native import Function, Pointer, Program, __version__

__all__ = [
    "CheckError",
    "CompileError",
    "CompileWarning",
    "Diagnostic",
    "Error",
    "Function",
    "Module",
    "Pointer",
    "__version__",
    "compile",
    "compile_file",
]

_Path = str | os.PathLike[str]
_Defines = Mapping[str, object] | Iterable[str]


class Module:
    """Compiled code. Its attributes are the exported functions, and the structs and enums that those mention.

    A struct is a NumPy dtype, and an enum is an IntEnum.
    """

    def __init__(self, program: Program, check: bool) -> None:
        self.__program = program
        vars(self).update({function.__name__: function for function in program.functions(check)})

    # Types are made when they are first asked for, so that a program with no structs needs no NumPy.
    def __getattr__(self, name: str) -> Any:  # noqa: ANN401
        if name.startswith(("__", "_Module__")):
            raise AttributeError(name)
        enums = dict(self.__program.enums())
        if name in enums:
            return vars(self).setdefault(name, enum.IntEnum(name, enums[name]))
        if name in self.__program.structs():
            return vars(self).setdefault(name, self.__program.dtype(name))
        message = f"the module has no '{name}': it has the functions that are marked `export`, and their types"
        raise AttributeError(message, name=name, obj=self)

    def __dir__(self) -> list[str]:
        functions = [name for name, value in vars(self).items() if isinstance(value, Function)]
        return functions + self.__program.structs() + [name for name, _ in self.__program.enums()]

    def __repr__(self) -> str:
        return f"<lanewright.Module for {self.__program.target()}: {', '.join(dir(self))}>"


def compile(
    source: str | bytes,
    *,
    target: str | None = None,
    defines: _Defines = (),
    include: _Path | Iterable[_Path] = (),
    check: bool = False,
) -> Module:
    """Compiles ISPC source. Raises CompileError, which holds the diagnostics.

    target: such as "avx2-i32x16". The default is this processor's best.
    defines: macros, as {"N": 4} or ["N=4"].
    include: folders to search for included files, after the current one.
    check: run every call in the checker, which raises CheckError for an access outside an array. One call can ask
        for that with its own `check=True`.
    """
    return _build(source.encode() if isinstance(source, str) else source, None, target, defines, include, check)


def compile_file(
    path: _Path,
    *,
    target: str | None = None,
    defines: _Defines = (),
    include: _Path | Iterable[_Path] = (),
    check: bool = False,
) -> Module:
    """Like compile, for a file. Quoted includes are sought in its folder first."""
    return _build(Path(path).read_bytes(), os.fspath(path), target, defines, include, check)


def _macros(defines: _Defines) -> list[str]:
    if not isinstance(defines, Mapping):
        return [defines] if isinstance(defines, str) else list(defines)
    values = {name: int(value) if isinstance(value, bool) else value for name, value in defines.items()}
    return [name if value is None else f"{name}={value}" for name, value in values.items()]


def _build(
    text: bytes, path: str | None, target: str | None, defines: _Defines, include: _Path | Iterable[_Path], check: bool
) -> Module:
    folders = [include] if isinstance(include, str | os.PathLike) else include
    program = Program(text, path, target, _macros(defines), [os.fspath(folder) for folder in folders])
    for warning in program.warnings():
        warnings.warn(warning.rstrip(), CompileWarning, stacklevel=3)
    return Module(program, check)
