"""Six kernels in ISPC, Numba and NumPy, on one thread: the time to the first result, of a run, and of a call.

Run it with a Python that has lanewright, numba and numpy. Numba gets fastmath, NumPy's error model and no disk cache.
"""

import math
import statistics
import time
import timeit
import types
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

import lanewright

Floats = NDArray[np.float32]
Kernel = Callable[[Floats, Floats, int], None]
F = np.float32
COUNT = 1 << 18
HEAD = "export void f(const uniform float x[], uniform float out[], uniform int n)"


def polynomial(x: Floats, out: Floats, n: int) -> None:
    for i in range(n):
        v = x[i]
        out[i] = (((F(0.1) * v + F(0.2)) * v + F(0.3)) * v + F(0.4)) * v + F(0.5)


def polynomial_numpy(x: Floats, out: Floats, n: int) -> None:
    out[:] = (((0.1 * x + 0.2) * x + 0.3) * x + 0.4) * x + 0.5


def blur(x: Floats, out: Floats, n: int) -> None:
    for i in range(n - 4):
        out[i] = (x[i] + x[i + 4] + F(4) * (x[i + 1] + x[i + 3]) + F(6) * x[i + 2]) * F(0.0625)


def blur_numpy(x: Floats, out: Floats, n: int) -> None:
    out[:-4] = (x[:-4] + x[4:] + 4 * (x[1:-3] + x[3:-1]) + 6 * x[2:-2]) * 0.0625


def softplus(x: Floats, out: Floats, n: int) -> None:
    for i in range(n):
        out[i] = math.log(F(1) + math.exp(x[i]))


def softplus_numpy(x: Floats, out: Floats, n: int) -> None:
    out[:] = np.log(1 + np.exp(x))


def mandelbrot(x: Floats, out: Floats, n: int) -> None:
    for i in range(n):
        a, b = F(i & 511) * F(3 / 512) - F(2), F(i >> 9) * F(2 / 512) - F(1)
        re, im, k = a, b, 0
        while k < 100 and re * re + im * im <= F(4):
            re, im, k = re * re - im * im + a, F(2) * re * im + b, k + 1
        out[i] = k


def mandelbrot_numpy(x: Floats, out: Floats, n: int) -> None:
    live = np.arange(n)
    c = ((live & 511) * (3 / 512) - 2 + 1j * ((live >> 9) * (2 / 512) - 1)).astype(np.complex64)
    z = c.copy()
    out[:] = 0
    for _ in range(100):
        stays = z.real * z.real + z.imag * z.imag <= 4
        live, c, z = live[stays], c[stays], z[stays]
        z = z * z + c
        out[live] += 1


def cube_root(x: Floats, out: Floats, n: int) -> None:
    for i in range(n):
        v, root = x[i] * F(1000) + F(1), F(1)
        while abs(root * root * root - v) > v * F(1e-5):
            root = (F(2) * root + v / (root * root)) * F(1 / 3)
        out[i] = root


def cube_root_numpy(x: Floats, out: Floats, n: int) -> None:
    live, v, root = np.arange(n), x * 1000 + 1, np.ones(n, F)
    while len(live):
        out[live] = root
        stays = abs(root * root * root - v) > v * 1e-5
        live, v, root = live[stays], v[stays], root[stays]
        root = (2 * root + v / (root * root)) * (1 / 3)


def collatz(x: Floats, out: Floats, n: int) -> None:
    for i in range(n):
        v, steps = int(x[i] * F(10000)) + 1, 0
        while v != 1:
            v, steps = 3 * v + 1 if v & 1 else v >> 1, steps + 1
        out[i] = steps


def collatz_numpy(x: Floats, out: Floats, n: int) -> None:
    live, v = np.arange(n), (x * 10000).astype(np.int32) + 1
    out[:] = 0
    while len(live):
        live, v = live[v != 1], v[v != 1]
        v = np.where(v & 1, 3 * v + 1, v >> 1)
        out[live] += 1


@dataclass
class Case:
    loops: Kernel
    arrays: Kernel
    body: str


CASES = [
    Case(polynomial, polynomial_numpy, """foreach (i = 0 ... n) {
        float v = x[i];
        out[i] = (((0.1f * v + 0.2f) * v + 0.3f) * v + 0.4f) * v + 0.5f;
    }"""),
    Case(blur, blur_numpy, """foreach (i = 0 ... n - 4)
        out[i] = (x[i] + x[i + 4] + 4 * (x[i + 1] + x[i + 3]) + 6 * x[i + 2]) * 0.0625f;"""),
    Case(softplus, softplus_numpy, "foreach (i = 0 ... n) out[i] = log(1 + exp(x[i]));"),
    Case(mandelbrot, mandelbrot_numpy, """foreach (i = 0 ... n) {
        float a = (i & 511) * (3.f / 512) - 2, b = (i >> 9) * (2.f / 512) - 1, re = a, im = b;
        int k = 0;
        for (; k < 100 && re * re + im * im <= 4; k++) {
            float next = re * re - im * im + a;
            im = 2 * re * im + b;
            re = next;
        }
        out[i] = k;
    }"""),
    Case(cube_root, cube_root_numpy, """foreach (i = 0 ... n) {
        float v = x[i] * 1000 + 1, root = 1;
        while (abs(root * root * root - v) > v * 1e-5f)
            root = (2 * root + v / (root * root)) * (1.f / 3);
        out[i] = root;
    }"""),
    Case(collatz, collatz_numpy, """foreach (i = 0 ... n) {
        int v = (int)(x[i] * 10000) + 1, steps = 0;
        for (; v != 1; steps++)
            v = (v & 1) ? 3 * v + 1 : v >> 1;
        out[i] = steps;
    }"""),
]  # fmt: skip


def by_lanewright(case: Case) -> Any:  # noqa: ANN401
    return lanewright.compile(f"{HEAD} {{ {case.body} }}").f


def by_numba(case: Case) -> Any:  # noqa: ANN401
    return numba.njit(fastmath=True, error_model="numpy")(types.FunctionType(case.loops.__code__, globals()))


def least(work: Callable[[], object], repeat: int, number: int = 1) -> float:
    return min(timeit.repeat(work, repeat=repeat, number=number)) / number


def measure(case: Case, x: Floats) -> list[float]:
    """Lanewright's and Numba's time to a first result on 16 elements, of a run and of a call; then NumPy's run."""
    outs = [np.zeros_like(x) for _ in range(3)]
    times = [least(lambda: make(case)(x, outs[0], 16), 3) for make in (by_lanewright, by_numba)]
    kernels = [by_lanewright(case), by_numba(case), case.arrays]
    runs = [math.inf] * 3
    for turn in range(15):
        for index, (kernel, out) in enumerate(zip(kernels[: 3 if turn < 3 else 2], outs)):
            start = time.perf_counter()
            kernel(x, out, len(x))
            runs[index] = min(runs[index], time.perf_counter() - start)
    # Rounding moves a few points across the edge of the Mandelbrot set.
    assert all(np.isclose(outs[0], other, rtol=1e-4).mean() > 0.995 for other in outs[1:]), case.loops.__name__
    names = [{"f": kernel, "x": x, "out": outs[0]} for kernel in kernels[:2]]
    calls = [min(timeit.repeat("f(x, out, 0)", globals=own, repeat=20, number=2000)) / 2000 for own in names]
    return times + runs[:2] + calls + runs[2:]


def main() -> None:
    x = np.random.default_rng(1).random(COUNT, F)
    rows = [measure(case, x) for case in CASES]
    print("| Kernel | First result, ms | Numba | Run, ms | Numba | NumPy | Call, ns | Numba |\n" + "|---" * 8 + "|")
    for case, row in zip(CASES, rows):
        cells = [f"{1e3 * row[column]:.3g}" for column in (0, 1, 2, 3, 6)] + [f"{1e9 * own:.0f}" for own in row[4:6]]
        print(f"| `{case.loops.__name__}` | {' | '.join(cells)} |")
    first, run, arrays, call = (
        statistics.geometric_mean(row[theirs] / row[ours] for row in rows)
        for ours, theirs in [(0, 1), (2, 3), (2, 6), (4, 5)]
    )
    print(f"\nGeometric means: the first result {first:.0f}x as fast as Numba's; a run {run:.2f}x as fast as Numba's")
    print(f"and {arrays:.1f}x as fast as NumPy's; a call {1 / call:.2f}x Numba's cost.")


if __name__ == "__main__":
    main()
