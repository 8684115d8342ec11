#include "expect.isph"
#include "interface.isph"

static int doubled(int x) { return 2 * x; }

export uniform int main() {
    EXPECT(shared_flag && shared_small.flag && shared_small.x == 2);
    EXPECT(odd(programIndex, true) == (programIndex % 2 == 0));

    uniform int out[programCount + 1] = {0};
    const uniform Point point = {1, 2};
    Small small = {10, programIndex == 0, out + programIndex};
    small = changed(small, point, programIndex == 1 ? RIGHT : LEFT);
    EXPECT(small.x == (programIndex == 1 ? 12 : 11) && small.flag == (programIndex != 0));
    EXPECT(small.pointer == out + programIndex + 1);

    Large large = {{0}, 5};
    large.values[39] = programIndex;
    large = incremented(large);
    EXPECT(large.values[39] == programIndex + 5);

    uniform float<3> v = {1, 2, 3};
    uniform double<5> wide = 0;
    v = reversed(v, wide);
    EXPECT(v.x == 3 && wide[4] == 2);

    uniform int table[2][2] = {{1, 2}, {3, 4}};
    double<2> pair = applied(doubled, table, programIndex % 2);
    EXPECT(pair.x + pair.y == (programIndex % 2 ? 10 : 4));

    soa<4> Point points[programCount];
    points[programIndex + 1].y = programIndex;
    EXPECT(sliced(points + programIndex) == programIndex);

    launch marked(4, programIndex == 2, out);
    sync;
    if (programIndex > 0) {
        EXPECT(everywhere(1) == programCount);
        counted(out);
    }
    EXPECT(out[0] == 4 && out[1] == 14 && out[2] == 15);
    return failures;
}
