"""Arguments and results."""

import array
import ctypes
import inspect
import re

import numpy as np
import pytest

import lanewright

SCALARS = {
    "int8": np.int8, "uint8": np.uint8, "int16": np.int16, "uint16": np.uint16, "int32": np.int32, "uint32": np.uint32,
    "int64": np.int64, "uint64": np.uint64, "float16": np.float16, "float": np.float32, "double": np.float64,
    "bool": np.bool_,
}  # fmt: skip

SOURCE = """
enum Mode { Off = -1, Slow, Fast = 7 };
struct Particle { int8 kind; double mass; float at[3]; Mode mode; };
struct Cloud { Particle parts[2]; struct { int16 tag; }; float<3> centre; void *owner; };
struct Handle;

export void scale(uniform float values[], uniform int count, uniform float factor) {
    foreach (i = 0 ... count) values[i] *= factor;
}
export uniform float first(const uniform float values[]) { return values ? values[0] : -1; }
export void above(const uniform float values[], uniform bool out[], uniform int count) {
    foreach (i = 0 ... count) out[i] = values[i] > 1;
}
export uniform double weigh(const uniform Particle parts[], uniform int count) {
    double sum = 0;
    foreach (i = 0 ... count) sum += parts[i].mass * parts[i].at[2] + parts[i].kind;
    return reduce_add(sum);
}
export void fill(uniform Cloud &cloud) { cloud.parts[1].mode = Fast; cloud.tag = 9; cloud.centre.z = 2; }
export uniform Particle make(uniform Mode mode) { uniform Particle p = {-2, 1.5, {1, 2, 3}, mode}; return p; }
export uniform float<3> axis() { uniform float<3> v = {0, 1, 0.5}; return v; }
export uniform Mode next(uniform Mode mode) { return mode == Slow ? Off : Slow; }
export uniform float corner(const uniform float rows[][4]) { return rows[1][3]; }
export void lanes(varying int *uniform out) { *out = programIndex; }
export uniform int byte_at(const void *uniform bytes, uniform int at) { return ((const uniform uint8 *)bytes)[at]; }
export uniform int *uniform counter() { uniform int *uniform p = uniform new uniform int; *p = 40; return p; }
export uniform int finish(uniform int *uniform p) { uniform int last = *p + 2; delete p; return last; }
export uniform Handle *uniform nothing(uniform Handle *uniform) { return NULL; }
export uniform int apply(uniform int (*uniform f)(uniform int), uniform int check) { return f ? f(check) : check; }
""" + "".join(
    f"export uniform {name} swap_{name}(uniform {name} &at, uniform {name} x) {{"
    f" uniform {name} old = at; at = x; return old; }}\n"
    for name in SCALARS
)


@pytest.fixture(scope="module", params=[False, True], ids=["native", "checked"])
def kernels(request: pytest.FixtureRequest) -> lanewright.Module:
    return lanewright.compile(SOURCE, target="generic-i32x8", check=request.param)


@pytest.mark.parametrize("name", SCALARS)
def test_every_scalar_goes_in_and_comes_out(kernels: lanewright.Module, name: str) -> None:
    kind = SCALARS[name]
    limits = np.iinfo(kind) if "int" in name else None
    old, new = (limits.min, limits.max) if limits else (False, True) if name == "bool" else (-1.5, 0.1)
    for given in (new, kind(new)):
        at = np.array([old], kind)
        result = getattr(kernels, f"swap_{name}")(at, given)
        assert (result, type(result), at[0]) == (old, type(old), kind(new))
    if limits:
        for outside in (limits.min - 1, limits.max + 1, 10**30):
            with pytest.raises(OverflowError, match=f"argument 'x' must be from {limits.min} to {limits.max}"):
                getattr(kernels, f"swap_{name}")(at, outside)


def test_arrays_pass_without_a_copy(kernels: lanewright.Module) -> None:
    values = np.arange(24, dtype=np.float32).reshape(2, 12)
    kernels.scale(values[1], 11, 2)
    assert values.ravel().tolist() == [*range(12), *range(24, 46, 2), 23]
    for other in (array.array("f", [3]), (ctypes.c_float * 1)(3), memoryview(np.full(1, 3, np.float32))):
        kernels.scale(other, 1, 0.5)
        assert other[0] == 1.5
    kernels.scale(np.empty(0, np.float32), 0, 1)
    assert kernels.first(np.frombuffer(b"\0\0\x80\x3f", np.float32)) == 1
    assert (kernels.first(None), kernels.byte_at(b"abc", 2)) == (-1, 99)


def test_an_array_is_let_go_after_the_call(kernels: lanewright.Module) -> None:
    values = array.array("f", [1])
    kernels.scale(values, 1, 2)
    with pytest.raises(TypeError):
        kernels.scale(values, "one", 2)
    values.append(3)
    assert values.tolist() == [2, 3]


def test_bools_are_numpys(kernels: lanewright.Module) -> None:
    out = np.zeros(11, bool)
    kernels.above(np.arange(11, dtype=np.float32), out, 11)
    assert out.view(np.uint8).tolist() == [0, 0] + [1] * 9


@pytest.mark.parametrize(
    ("values", "words"),
    [
        (np.zeros(4), "must be an array of float32, not of float64"),
        (np.zeros(4, np.int32), "must be an array of float32, not of int32"),
        (np.zeros(4, ">f4"), "must be an array of float32, not of >f4"),
        (np.zeros(4, "M8[s]"), "must be an array of float32"),
        (np.zeros(8, np.float32)[::2], "must be contiguous"),
        (np.zeros((2, 2), np.float32).T, "must be contiguous"),
        (np.frombuffer(bytes(16), np.float32), "is read-only"),
        (np.zeros(17, np.uint8)[1:].view(np.float32), "must be aligned to 4 bytes"),
        (bytearray(16), "must be an array of float32, not of uint8"),
        ([1.0], "must be an array of float32, not list"),
        (4096, "must be an array of float32, not int"),
    ],
)
def test_a_wrong_array_is_refused_by_name(kernels: lanewright.Module, values: object, words: str) -> None:
    kernels.scale(np.zeros(4, np.float32), 4, 2.0)  # Later arrays are compared with the first.
    with pytest.raises(TypeError, match=re.escape(f"scale() argument 'values' {words}")):
        kernels.scale(values, 1, 2.0)


def test_arguments_go_by_position_or_by_name(kernels: lanewright.Module) -> None:
    values = np.ones(2, np.float32)
    kernels.scale(values, factor=3, count=np.int64(1))
    assert values.tolist() == [3, 1]
    assert kernels.apply(None, check=5) == 5
    mistakes = {
        "is missing argument 'factor'": lambda: kernels.scale(values, 1),
        "takes 3 arguments, but 4 were given": lambda: kernels.scale(values, 1, 2, 3),
        "got two values for argument 'count'": lambda: kernels.scale(values, 1, 2, count=1),
        "unexpected keyword argument 'size'": lambda: kernels.scale(values, 1, 2, size=1),
        "argument 'count' must be an integer, not float": lambda: kernels.scale(values, 1.0, 2),
        "argument 'factor' must be a real number, not str": lambda: kernels.scale(values, 1, "2"),
        "argument 'x' must be a bool, not int": lambda: kernels.swap_bool(np.zeros(1, bool), 2),
        "argument 'at' must be an array of int8, not NoneType": lambda: kernels.swap_int8(None, 2),
        "argument 'at' is a reference": lambda: kernels.swap_int8(np.zeros(0, np.int8), 2),
        "argument 1 must be a Pointer": lambda: kernels.nothing(values),
    }
    for words, mistake in mistakes.items():
        with pytest.raises(TypeError, match=re.escape(words)):
            mistake()


def test_structs_are_structured_types(kernels: lanewright.Module) -> None:
    fields = [("kind", "i1"), ("mass", "f8"), ("at", "f4", 3), ("mode", "i4")]
    assert kernels.Particle == np.dtype(fields, align=True)
    renamed = np.dtype([("a", "i1"), ("b", "f8"), ("x", "f4"), ("y", "f4"), ("z", "f4"), ("m", "i4")], align=True)
    parts = np.zeros(10, kernels.Particle)
    parts["kind"], parts["mass"], parts["at"] = 1, 0.5, [0, 0, 4]
    assert [kernels.weigh(given, 10) for given in (parts, parts, parts.view(renamed))] == [30] * 3
    swapped = [*fields[:2], fields[3], fields[2]]
    for wrong in (np.dtype(fields), np.dtype(swapped, align=True), np.float64):
        with pytest.raises(TypeError, match="argument 'parts' must be an array of the structured type Particle"):
            kernels.weigh(np.zeros(10, wrong), 10)
    cloud = np.zeros(1, kernels.Cloud)
    kernels.fill(cloud)
    assert (cloud[0]["parts"][1]["mode"], cloud[0]["tag"], cloud[0]["centre"].tolist()) == (7, 9, [0, 0, 2])


def test_aggregates_and_enums_are_returned(kernels: lanewright.Module) -> None:
    made = kernels.make(kernels.Mode.Fast)
    assert (made["kind"], made["mass"], made["at"].tolist(), made["mode"]) == (-2, 1.5, [1, 2, 3], 7)
    assert kernels.axis() == (0, 1, 0.5)
    assert kernels.next(kernels.Mode.Slow) == kernels.Mode.Off == -1


def test_rows_and_lanes_have_their_shape(kernels: lanewright.Module) -> None:
    values = np.arange(12, dtype=np.float32)
    assert kernels.corner(values) == kernels.corner(values.reshape(3, 4)) == 7
    with pytest.raises(TypeError, match="must have rows of 4 elements"):
        kernels.corner(values.reshape(4, 3))
    room = np.zeros(24, np.int32)
    start = -room.ctypes.data % 32 // 4
    kernels.lanes(room[start : start + 8])
    assert room[start : start + 8].tolist() == list(range(8))
    with pytest.raises(TypeError, match="must be aligned to 32 bytes"):
        kernels.lanes(room[start + 1 : start + 9])


def test_pointers_come_out_and_go_back_in(kernels: lanewright.Module) -> None:
    pointer = kernels.counter()
    with pytest.raises(TypeError, match="must point to `float`, not to `int32`"):
        kernels.first(pointer)
    assert (kernels.finish(pointer), kernels.nothing(None)) == (42, None)


def test_a_callback_is_passed_by_its_address() -> None:
    callback = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int)(lambda x: x + 1)
    address = lanewright.Pointer(ctypes.cast(callback, ctypes.c_void_p).value)
    assert lanewright.compile(SOURCE).apply(address, 4) == 5


def test_a_module_shows_what_it_has(kernels: lanewright.Module) -> None:
    assert {"scale", "Particle", "Mode"} <= dict(inspect.getmembers(kernels)).keys()
    assert "scale(float * values, int32 count, float factor)" in repr(kernels.scale)
    with pytest.raises(AttributeError, match="marked `export`"):
        kernels.absent
