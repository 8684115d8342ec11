#!/usr/bin/env python3
"""Derives the constants and polynomials of the math library, and writes library/math/coefficients.ispc.

Each polynomial minimizes the greatest weighted error, by Remez's exchange on a fixed grid. The weight turns an error
of the polynomial into the relative error of the function that is built on it. Needs mpmath.
"""

import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from mpmath import mp, mpf

mp.prec = 240
GRID_POINTS = 1200
EXCHANGES = 12
# A polynomial with this many terms is split into even and odd halves, which run side by side.
SPLIT_TERMS = 8

Curve = Callable[[mpf], mpf]


@dataclass(frozen=True)
class Format:
    name: str
    bits: int
    precision: int
    suffix: str

    def round(self, value: mpf, precision: int | None = None) -> mpf:
        with mp.workprec(precision or self.precision):
            return +value

    def literal(self, value: mpf) -> str:
        significand, exponent = float(self.round(value)).hex().split("p")
        whole, fraction = significand.split(".")
        return f"{whole}.{fraction.rstrip('0') or '0'}p{int(exponent)}{self.suffix}"


FLOAT = Format("float", 32, 24, "f")
DOUBLE = Format("double", 64, 53, "d")


@dataclass(frozen=True)
class Series:
    name: str
    meaning: str
    target: Curve
    weight: Curve
    interval: tuple[float, float]
    terms: int
    fast_terms: int | None = None
    evaluated_in: Format | None = None
    # Of the polynomial that it is divided by, whose highest coefficient is 1.
    divisor_degree: int = 0


def odd_series(name: str, function: Curve, limit: float, terms: int, fast_terms: int | None = None) -> Series:
    """P, where function(x) = x + x^3 P(x^2)."""
    return Series(
        name,
        f"({name}(x) - x) / x^3 in x^2",
        lambda z: (function(mp.sqrt(z)) / mp.sqrt(z) - 1) / z,
        lambda z: z * mp.sqrt(z) / function(mp.sqrt(z)),
        (0, limit**2),
        terms,
        fast_terms,
    )


def srgb_level(root: mpf) -> mpf:
    return 255 * (1.055 * root ** (mpf(5) / 6) - 0.055) + 0.5


def scaled_erfc(centre: int, limit: float, terms: int) -> Series:
    def target(t: mpf) -> mpf:
        a = centre * (1 + t) / (1 - t)
        return mp.erfc(a) * mp.exp(a * a) * (1 + 2 * a) - 1

    interval = ((0.25 - centre) / (0.25 + centre), (limit - centre) / (limit + centre))
    meaning = f"erfc(a) exp(a^2) (1 + 2a) - 1 in (a - {centre}) / (a + {centre})"
    return Series("erfc", meaning, target, lambda _: mpf(1), interval, terms)


def atanh_ratio(z: mpf) -> mpf:
    return 2 * mp.atanh(mp.sqrt(z)) / mp.sqrt(z)


def all_series(form: Format) -> Iterator[Series]:
    def terms(for_float: int, for_double: int) -> int:
        return for_float if form is FLOAT else for_double

    def fast(count: int) -> int | None:
        return count if form is FLOAT else None

    # The intervals allow for the error in choosing a multiple of pi or of log(2).
    yield odd_series("sin", mp.sin, 1.5708 + (0.004 if form is FLOAT else 1e-6), terms(4, 8))
    yield odd_series("tan", mp.tan, 0.7854 + (0.004 if form is FLOAT else 1e-6), terms(7, 15), fast(5))
    yield odd_series("asin", mp.asin, 0.5, terms(5, 12), fast(3))
    yield odd_series("atan", mp.atan, 1, terms(8, 20), fast(6))
    yield odd_series("sinh", mp.sinh, 1, terms(3, 7))
    yield odd_series("tanh", mp.tanh, 0.625, terms(5, 12))
    rest = (-0.3467, 0.3467)
    yield Series(
        "exp", "expm1(x) / x", lambda x: mp.expm1(x) / x, lambda x: abs(x) / mp.exp(x), rest, terms(6, 11), fast(4)
    )
    yield Series(
        "expm1",
        "(expm1(x) - x) / x^2",
        lambda x: (mp.expm1(x) - x) / x**2,
        lambda x: abs(x**2 / mp.expm1(x)),
        rest,
        terms(5, 11),
    )
    yield Series(
        "erf", "erf(x) / x - 1 in x^2", lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z) - 1, lambda _: 1, (0, 1), terms(7, 12)
    )
    ratios = (0, 0.1716**2)
    if form is FLOAT:
        yield scaled_erfc(2, 10.25, 10)
        yield Series(
            "log1p",
            "(log1p(x) - x) / x^2",
            lambda x: (mp.log1p(x) - x) / x**2,
            lambda x: abs(x**2 / mp.log1p(x)),
            (-0.2929, 0.4143),
            8,
            6,
        )
        yield Series("exp2", "(2^x - 1) / x", lambda x: (2**x - 1) / x, lambda x: abs(x) / 2**x, (-0.5001, 0.5001), 6)
        meaning = "half more than the sRGB level of the light x^2"
        yield Series("srgb", meaning, srgb_level, lambda _: mpf(1) / 255, (0.0559, 1), 5, divisor_degree=3)
        meaning = "log2((1 + x) / (1 - x)) / x in x^2"
        yield Series("log2", meaning, lambda z: atanh_ratio(z) / mp.ln2, lambda _: 1, ratios, 5, evaluated_in=DOUBLE)
        meaning = "(log2((1 + x) / (1 - x)) - 2x log2(e)) / x^3 in x^2"
        yield Series("log2_tail", meaning, lambda z: (atanh_ratio(z) - 2) / mp.ln2 / z, lambda z: z, ratios, 4)
    else:
        yield scaled_erfc(4, 27.5, 23)
        meaning = "(2 atanh(x) - 2x) / x^3 in x^2"
        yield Series("atanh", meaning, lambda z: (atanh_ratio(z) - 2) / z, lambda z: z / 2, ratios, 7)
        meaning = "(2 atanh(x) - 2x - 2x^3/3) / x^5 in x^2"
        yield Series(
            "atanh_tail", meaning, lambda z: (atanh_ratio(z) - 2 - 2 * z / 3) / z**2, lambda z: z * z / 2, ratios, 8
        )


def minimax(series: Series, terms: int) -> tuple[list[mpf], mpf]:
    """The coefficients, lowest first and then those of any divisor, and the weighted error."""
    low, high = map(mpf, series.interval)
    grid = [low + (high - low) * (1 - mp.cospi(mpf(2 * i + 1) / (2 * GRID_POINTS))) / 2 for i in range(GRID_POINTS)]
    values = [series.target(x) for x in grid]
    weights = [series.weight(x) for x in grid]
    degree, unknowns = series.divisor_degree, terms + series.divisor_degree
    nodes = [(4 * i + 1) * GRID_POINTS // (4 * unknowns + 3) for i in range(unknowns + 1)]
    divisors = [mpf(1)] * GRID_POINTS
    for _ in range(EXCHANGES):
        # With the divisor of the last exchange, the equations are linear.
        rows = [
            [grid[i] ** k for k in range(terms)]
            + [-values[i] * grid[i] ** k for k in range(degree)]
            + [mpf(-1) ** n * divisors[i] / weights[i]]
            for n, i in enumerate(nodes)
        ]
        sides = [values[i] * grid[i] ** degree for i in nodes]
        coefficients = list(mp.lu_solve(mp.matrix(rows), mp.matrix(sides)))[:unknowns]
        divisors = [mp.polyval([1, *coefficients[terms:][::-1]], x) for x in grid]
        results = [mp.polyval(coefficients[:terms][::-1], x) / divisor for x, divisor in zip(grid, divisors)]
        errors = [(result - y) * w for result, y, w in zip(results, values, weights)]
        sizes = [abs(error) for error in errors]
        runs = groupby(range(GRID_POINTS), key=[error > 0 for error in errors].__getitem__)
        nodes = [max(run, key=sizes.__getitem__) for _, run in runs]
        while len(nodes) > unknowns + 1:
            nodes.pop(0 if sizes[nodes[0]] < sizes[nodes[-1]] else -1)
    return coefficients, max(sizes)


def horner(literals: list[str], variable: str) -> str:
    return literals[0] if len(literals) == 1 else f"({literals[0]} + {variable} * {horner(literals[1:], variable)})"


def by_parity(literals: list[str]) -> str:
    """Little of it waits for x, which is the root of the square."""
    return f"({horner(literals[::2], 'square')} + x * {horner(literals[1::2], 'square')})"


def evaluation(series: Series, terms: int, form: Format, indent: str) -> str:
    coefficients, error = minimax(series, terms)
    literals = [form.literal(coefficient) for coefficient in coefficients]
    if series.divisor_degree:
        dividend, divisor = (by_parity(part) for part in (literals[:terms], [*literals[terms:], "1"]))
        polynomial = f"{dividend} / {divisor}".replace("square * 1)", "square)")
    elif terms < SPLIT_TERMS:
        polynomial = horner(literals, "x")
    else:
        odd, even = horner(literals[1::2], "square"), horner(literals[2::2], "square")
        polynomial = f"{literals[0]} + x * ({odd} + x * {even})"
    text = f"return {polynomial};"
    code = textwrap.fill(text, 118, initial_indent=indent, subsequent_indent=indent + "    ", break_on_hyphens=False)
    return f"{indent}// Within 2^{float(mp.log(error, 2)):.1f}.\n{code}"


def function(series: Series, form: Format) -> Iterator[str]:
    form = series.evaluated_in or form
    yield f"\n// {series.meaning}"
    more = f", V {form.name} square" if series.divisor_degree else ""
    yield f"static inline V {form.name} __{series.name}_series(V {form.name} x{more}) {{"
    if series.terms >= SPLIT_TERMS:
        yield f"    V {form.name} square = x * x;"
    if series.fast_terms:
        yield "    if (FAST)"
        yield evaluation(series, series.fast_terms, form, " " * 8)
    yield evaluation(series, series.terms, form, " " * 4)
    yield "}"


def pieces(name: str, value: mpf, form: Format, precisions: list[int]) -> Iterator[str]:
    """Constants that sum to the value. The short ones multiply exactly with small integers."""
    for index, precision in enumerate(precisions):
        piece = form.round(value, precision)
        yield f"#define {name}_{index} ({form.literal(piece)})"
        value -= piece


def constants(form: Format) -> Iterator[str]:
    whole = {"INVERSE_PI": 1 / mp.pi, "LN2": mp.ln2, "LOG2_E": 1 / mp.ln2, "SQRT_HALF": mp.sqrt(0.5)}
    for name, value in whole.items():
        yield f"#define {name} {form.literal(value)}"
    full = form.precision
    yield from pieces("PI", +mp.pi, form, [full] * 3)
    yield from pieces("SHORT_PI", +mp.pi, form, [12 if form is FLOAT else 33] * 3 + [full])
    yield from pieces("SHORT_LN2", +mp.ln2, form, [16 if form is FLOAT else 42, full])
    if form is DOUBLE:
        yield from pieces("TWO_THIRDS", mpf(2) / 3, form, [full] * 2)
    else:
        yield from pieces("TWICE_LOG2_E", 2 / mp.ln2, form, [full] * 2)
        yield from pieces("SHORT_TWICE_LOG2_E", 2 / mp.ln2, form, [12, full])


def inverse_pi_table() -> str:
    entries = 38
    with mp.workprec(32 * entries + 128):
        words = [f"0x{int(mp.ldexp(1 / mp.pi, 32 * i)) % 2**64:016x}ull," for i in range(entries)]
    body = textwrap.fill(" ".join(words), 118, initial_indent="    ", subsequent_indent="    ")
    return (
        "\n// Entry i holds the 64 bits of 1/pi that end at binary place 32 i.\n"
        f"static const uniform uint64 __inverse_pi_bits[{entries}] = {{\n{body}\n}};"
    )


def source() -> Iterator[str]:
    yield "// Written by coefficients.py. Change that script, not this file."
    for form in (FLOAT, DOUBLE):
        yield f"\n#if BITS == {form.bits}"
        yield from constants(form)
        for series in all_series(form):
            yield from function(series, form)
        yield "#endif"
    yield inverse_pi_table()


if __name__ == "__main__":
    (Path(__file__).parent / "library/math/coefficients.ispc").write_text("\n".join(source()) + "\n")
