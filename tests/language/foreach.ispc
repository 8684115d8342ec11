// Every foreach visits each point of its domain once.
#include "expect.isph"

// targets: generic-i1x16 generic-i1x64

#define LAST 11
#define COVERS(loop, height, width)                                                        \
    {                                                                                      \
        uniform int8 visits[3][12][80] = {};                                               \
        loop (k = 1 ... 3, j = 2 ... height, i = -3 ... width) ++visits[k][j][i + 4];      \
        uniform int wrong = 0;                                                             \
        for (uniform int n = 0; n < 3 * 12 * 80; ++n) {                                    \
            uniform int k = n / 960, j = n / 80 % 12, i = n % 80 - 4;                      \
            wrong |= visits[k][j][i + 4] != (k > 0 && j >= 2 && j < height && i >= -3 && i < width ? 1 : 0); \
        }                                                                                  \
        EXPECT(wrong == 0);                                                                \
    }

static noinline void covers(uniform int height, uniform int width) {
    COVERS(foreach, height, width)
    COVERS(foreach_tiled, height, width)
}

export uniform int main() {
    for (uniform int height = 0; height < 12; ++height)
        for (uniform int width = -5; width < 75; width += 3)
            covers(height, width);

    int sum = 0;
    if (programIndex == 0) {
        foreach (n = 1...LAST) {
            if (n == 4)
                continue;
            sum += n;
        }
    }
    EXPECT(reduce_add(sum) == 51);

    int count = 0;
    foreach (n = OPAQUE(2147483644) ... 2147483647)
        ++count;
    foreach_tiled (j = OPAQUE(2147483644) ... 2147483647, i = 2147483642 ... 2147483647)
        ++count;
    EXPECT(reduce_add(count) == 18);

    uniform int inner = 0;
    foreach (j = 0 ... 3)
        foreach_active (lane)
            unmasked { foreach (i = 0 ... 5) inner += popcnt(lanemask()); }
    EXPECT(inner == 15);

    uniform int lanes = 0, groups = 0;
    if (programIndex % 2) {
        foreach_active (lane) {
            EXPECT(lane == programIndex);
            ++lanes;
        }
    }
    float values = programIndex % 2 ? OPAQUE(0.0) / 0 : programIndex % 4;
    foreach_unique (value in values) {
        ++groups;
        if (value != value)
            continue;
        EXPECT(value == values);
    }
    EXPECT(lanes == programCount / 2 && groups == 3);
    return failures;
}
