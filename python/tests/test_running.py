"""What happens during a call, and to the process: output, failures, the checker, threads, `fork` and memory."""

import gc
import multiprocessing
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import lanewright

TASKS = """
task void note(uniform int seen[], uniform int *uniform arrived) {
    seen[taskIndex] = threadIndex;
    atomic_add_global(arrived, 1);
    while (atomic_add_global(arrived, 0) < taskCount) {}
}
task void count_threads(uniform int *uniform count) { *count = threadCount; }
export uniform int threads() { uniform int count; launch count_threads(&count); sync; return count; }
// It ends only if all its tasks run at once.
export void meet(uniform int seen[], uniform int count) { uniform int arrived = 0; launch[count] note(seen, &arrived); }
"""


def meet(kernels: lanewright.Module) -> None:
    seen = np.full(kernels.threads(), -1, np.int32)
    kernels.meet(seen, len(seen))
    assert sorted(seen) == list(range(len(seen)))


def status(field: str) -> int:
    [line] = (line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith(f"{field}:"))
    return int(line.split()[1])


@pytest.mark.parametrize("check", [False, True])
def test_print_goes_to_sys_stdout(capsys: pytest.CaptureFixture[str], check: bool) -> None:
    source = r"""
    task void greet() { print("é %\n", taskCount); }
    export void f(uniform float x) {
        if (programIndex < 2) print("% % %\n", programIndex - 1, programIndex == 1, x);
        launch[1] greet(); sync;
        print("% % %", (void *uniform)NULL, 18446744073709551615ull, 1 / (x - x));
    }"""
    lanewright.compile(source, target="generic-i32x4").f(0.25, check=check)
    lanes = "[-1,0,((1)),((2))] [false,true,_________,_________] 0.250000\n"
    assert capsys.readouterr().out == lanes + "é 1\n(nil) 18446744073709551615 inf"


@pytest.mark.parametrize("check", [False, True])
def test_a_failed_assertion_raises(check: bool) -> None:
    source = """task void part(uniform int limit) {
        assert(taskIndex < limit);
    }
    export uniform int f(uniform int limit) { launch[9] part(limit); sync; return 1; }"""
    kernels = lanewright.compile(source, check=check)
    with pytest.raises(AssertionError, match="<source>:2:9: Assertion failed: taskIndex < limit"):
        kernels.f(4)
    assert kernels.f(9) == 1


def test_the_checker_names_the_line_and_the_lane() -> None:
    source = """uniform int calls = 0;
    export uniform int copy(uniform int to[], const uniform int from[], uniform int count) {
        foreach (i = 0 ... count)
            to[i] = from[i];
        return ++calls;
    }
    task void add(uniform int sum[]) { sum[0] += 1; }
    export void race(uniform int sum[], uniform int count) { launch[count] add(sum); }
    export uniform int *uniform make() { return uniform new uniform int; }"""
    kernels = lanewright.compile(source, target="generic-i32x4")
    room, values = np.zeros(8, np.int32), np.arange(8, dtype=np.int32)
    with pytest.raises(lanewright.CheckError, match="the array that was passed as `to`") as caught:
        kernels.copy(room[:5], values, 7, check=True)
    assert (caught.value.kind, caught.value.line, caught.value.lane) == ("out-of-bounds-write", 4, 1)
    assert room[5:].tolist() == [0] * 3
    assert [kernels.copy(room, values, 8, check=True), kernels.copy(room[:4], room[2:], 4, check=True)] == [1, 2]
    assert room.tolist() == [2, 3, 4, 5, 4, 5, 6, 7]
    with pytest.raises(lanewright.CheckError, match="data-race"):
        kernels.race(room, 2, check=True)
    kernels.race(room, 1, check=True)
    with pytest.raises(lanewright.CheckError, match="null pointer"):
        kernels.copy(None, values, 1, check=True)
    with pytest.raises(TypeError, match="only a call with check=True"):
        kernels.race(kernels.make(check=True), 1)


def test_a_call_releases_the_gil() -> None:
    source = """export void wait(uniform int flags[]) {
        atomic_swap_global(flags, 1);
        while (atomic_add_global(flags + 1, 0) == 0) {}
    }"""
    flags = np.zeros(2, np.int32)
    thread = threading.Thread(target=lanewright.compile(source).wait, args=[flags])
    thread.start()
    while not flags[0]:
        pass
    assert thread.is_alive()
    flags[1] = 1
    thread.join()


def test_launch_uses_every_thread() -> None:
    kernels = lanewright.compile(TASKS)
    assert 1 <= kernels.threads() <= len(os.sched_getaffinity(0))
    meet(kernels)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_of_fork_goes_on() -> None:
    kernels = [lanewright.compile(TASKS)]
    meet(kernels[0])
    kernels[0].threads(check=True)

    def child() -> None:
        meet(kernels[0])
        assert kernels[0].threads(check=True) == 4
        kernels[0] = lanewright.compile(TASKS)
        meet(kernels[0])

    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    process.start()
    process.join(60)
    assert process.exitcode == 0


def test_no_thread_outlives_its_module() -> None:
    gc.collect()
    before = status("Threads")
    kernels = lanewright.compile(TASKS)
    function = kernels.threads
    del kernels
    assert function() and function(check=True)
    del function
    with pytest.raises(lanewright.CompileError):
        lanewright.compile("int x = " + "(" * 100_000)
    # The kernel counts a thread for a moment after it has been joined.
    assert any(status("Threads") <= before or os.sched_yield() for _ in range(100_000))


def test_modules_do_not_grow_the_process() -> None:
    def work(number: int) -> None:
        source = "task void t() {} export uniform int f() { if (N % 100 == 0) launch[2] t(); return N; }"
        assert lanewright.compile(source, defines={"N": number}).f() == number

    def use(count: int) -> tuple[int, int]:
        list(pool.map(lambda first: [work(number) for number in range(first, count, 4)] and None, range(4)))
        return status("VmRSS"), len(Path("/proc/self/maps").read_text().splitlines())

    with ThreadPoolExecutor(4) as pool:
        warm, after = use(500), use(int(os.environ.get("LANEWRIGHT_MODULES", 2000)))
    print(f"kB and mappings: {warm} when warm, and {after} after")
    # A page for each module would be 8,000 kB.
    assert after[0] - warm[0] < 2000 and after[1] - warm[1] < 50
