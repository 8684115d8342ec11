// Interpolation reads two elements that are adjacent but at an edge. Nothing beyond the table is touched.
#include "expect.isph"

#define WIDTH 70

uniform int table[3 * WIDTH];
uniform double wide[WIDTH];

static noinline int clamped(uniform int from[], uniform int width, int x, int y) {
    int left = clamp(x, 0, width - 1), right = clamp(x + 1, 0, width - 1);
    int a = from[y * width + right], b = from[(y + 1) * width + left];
    int c = from[y * width + left], d = from[(y + 1) * width + right];
    return a + 2 * b + 3 * c + 5 * d;
}

static noinline int wrapped(uniform double from[], uniform uint32 width, uint32 x) {
    return from[x] - 3 * from[(x + 1) % width];
}

static noinline int overwritten(uniform int from[], uniform int last, int x) {
    int before = from[x];
    from[x] = -before;
    return before + 2 * from[min(x + 1, last)];
}

export uniform int main() {
    foreach (i = 0 ... 3 * WIDTH)
        table[i] = i;
    foreach (i = 0 ... WIDTH)
        wide[i] = i;
    for (uniform int start = -3; start < WIDTH + 3; ++start) {
        int x = start + (programIndex * 7) % 5, y = programIndex & 1;
        int left = clamp(x, 0, WIDTH - 1), right = clamp(x + 1, 0, WIDTH - 1);
        int expected = 11 * y * WIDTH + 7 * WIDTH + 5 * left + 6 * right;
        EXPECT(clamped(table, OPAQUE(WIDTH), x, y) == expected);
        if (x < WIDTH - 1)
            EXPECT(clamped(table, OPAQUE(WIDTH), x, y) == expected);
        EXPECT(wrapped(wide, OPAQUE(WIDTH), left) == left - 3 * ((left + 1) % WIDTH));
    }
    EXPECT(overwritten(table, OPAQUE(programCount - 1), programIndex ^ 1) ==
           (programIndex ^ 1) - 2 * min((programIndex ^ 1) + 1, programCount - 1));
    return failures;
}
