"""Calls the module that is made from kernels.ispc."""

import kernels  # type: ignore[import-not-found]
import numpy as np  # type: ignore[import-not-found, unused-ignore]

settings = kernels.Settings()
settings.mode = kernels.Mode.SCALE
settings.amount = 1.5
settings.point.v = np.array([0, 0, 4], dtype=np.float32)
settings.grid.cells[2][1] = 3
values = np.arange(11, dtype=np.float32)
assert kernels.apply(values, np.arange(11), count=11, settings=settings, hidden=None) == 82.5
assert values[10] == 15 and settings.grid.cells[2][1] == 7 and settings.version == 0 and settings.spare == 0

total = np.zeros(1, dtype=np.int64)
kernels.count_cells(settings.grid, 1, total)
kernels.count_cells(np.ones((5, 3, 2), dtype=np.int16), 5, total)
assert total[0] == 12

try:
    kernels.apply(np.arange(11.0), np.arange(11), 11, settings, None)
except TypeError:
    pass
else:
    raise AssertionError("an array that is written was converted")
