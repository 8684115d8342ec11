"""Compares an array's elements with a struct. It is imported only for a struct, as it needs NumPy."""

from collections.abc import Iterator
from typing import Any

import numpy as np


def _numbers(dtype: np.dtype[Any], start: int = 0) -> Iterator[tuple[int, np.dtype[Any], int]]:
    """The offset, the type and the count of each run of numbers."""
    element, count = dtype.base, int(np.prod(dtype.shape))
    if element.fields is None:
        yield start, element, count
        return
    for index in range(count):
        for name in element.names or ():
            field, offset = element.fields[name][:2]
            yield from _numbers(field, start + index * element.itemsize + offset)


def _layout(dtype: np.dtype[Any]) -> list[tuple[int, np.dtype[Any], int]]:
    """The same, with adjacent runs of one type joined."""
    runs: list[tuple[int, np.dtype[Any], int]] = []
    for offset, element, count in sorted(_numbers(dtype), key=lambda run: run[0]):
        if runs and runs[-1][1] == element and runs[-1][0] + runs[-1][2] * element.itemsize == offset:
            runs[-1] = (runs[-1][0], element, runs[-1][2] + count)
        elif count and element.kind != "V":
            runs.append((offset, element, count))
    return runs


def has_layout(array: object, struct: np.dtype[Any]) -> bool:
    """As in NumPy's own assignments, the names of the fields do not matter."""
    own = np.asarray(array).dtype
    return own == struct or (own.itemsize == struct.itemsize and _layout(own) == _layout(struct))
