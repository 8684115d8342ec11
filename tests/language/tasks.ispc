// Launching tasks: their indices, their arguments and their masks.
#include "expect.isph"

struct Settings { bool enabled; float weights[40]; };

static uniform int grid[2][3][4];
static uniform int seen[programCount];

task void fill(uniform int8 offset, uniform bool negate) {
    grid[taskIndex2][taskIndex1][taskIndex0] = (negate ? -1 : 1) * (offset + taskIndex + 100 * taskCount);
    EXPECT(taskCount0 == 4 && taskCount1 == 3 && taskCount2 == 2 && threadIndex < threadCount);
}

task void note(Settings settings, bool odd, uniform int &calls) {
    seen[programIndex] = settings.weights[39] + (odd && settings.enabled ? 10 : 0);
    ++calls;
}

task void count_lanes() { seen[programIndex] += 1; }

static uniform int waits_before_returning(uniform int &calls) {
    Settings settings = {true};
    settings.weights[39] = 1;
    task void (*uniform pointer)(Settings, bool, uniform int &) = note;
    if (programIndex > 0)
        launch pointer(settings, programIndex % 2, calls);
    return 5;
}

export uniform int main() {
    launch[4, 3, 2] fill(1, false);
    sync;
    EXPECT(grid[1][2][3] == 2424 && grid[0][1][0] == 2405);
    launch[2][3][4] fill(0, true);
    sync;
    EXPECT(grid[1][0][1] == -2413);
    uniform int calls = 0;
    EXPECT(waits_before_returning(calls) == 5 && calls == 1);
    EXPECT(seen[0] == 0 && seen[1] == 11 && seen[2] == 1);
    launch count_lanes();
    sync;
    if (programIndex == 1)
        launch count_lanes();
    sync;
    EXPECT(seen[0] == 1 && seen[1] == 13 && seen[2] == 2);
    return failures;
}
