// Jumps, coherent control flow, unmasked code and the mask itself. Random control flow has a test of its own.
#include "expect.isph"

static int first_multiple(int of) {
    cfor (int n = 1;; ++n)
        cif (n % of == 0 && n > 4)
            return n;
}

// The lanes that have continued do not reach the `break`, though its condition is uniform.
static int turns_before_break(bool continues) {
    int turns = 0;
    for (uniform int k = 0; k < OPAQUE(4); ++k, ++turns) {
        if (continues)
            continue;
        if (k < 1)
            break;
    }
    return turns;
}

static uniform int interleaved(uniform int count) {
    uniform int steps = 0, turns = (count + 1) / 2;
    switch (count % 2) {
    case 0:
        do {
            ++steps;
        case 1:
            ++steps;
        } while (--turns > 0);
    }
    return steps;
}

static uniform int into_a_loop(uniform int n) {
    uniform int i = 2, sum = 0;
    goto inside;
    for (; i < n; ++i) {
        sum += 100;
    inside:
        sum += i;
    }
    return sum;
}

static int leaves_by_goto(int x, uniform int at) {
    for (uniform int i = 0; i < 4; ++i) {
        if (x == i)
            return i;
        if (i == at)
            unmasked { goto late; }
    }
    return -1;
late:
    return 100;
}

static unmasked uniform int all_lanes() { return popcnt(lanemask()); }

static int leaves_unmasked(int x) {
    if (x == 0)
        return 10;
    unmasked {
        if (x == 1)
            return 20;
    }
    unmasked { return 30; }
}

export void bump(uniform int counts[]) { counts[programIndex] += 1; }

static void masks() {
    int kept;
    uniform int counts[programCount] = {};
    if (programIndex == 1) {
        EXPECT(all_lanes() == programCount && popcnt(lanemask()) == 1);
        bool active = __mask;
        unmasked {
            int wide = active ? -1 : 0;
            kept = 3;
        }
        kept = 4;
        EXPECT(extract(wide, 0) == 0 && wide == -1);
        bump(counts);
    }
    EXPECT(kept == (programIndex == 1 ? 4 : 3) && counts[0] == 0 && counts[1] == 1);
}

static void no_lane_means_no_effect() {
    uniform int effects = 0;
    for (uniform int i = 0; i < 3; ++i, ++effects) {
        if (programIndex >= OPAQUE(0))
            break;
        ++effects;
    }
    bool unused = programIndex < OPAQUE(0) && ++effects;
    int n = programIndex;
    cwhile (n < OPAQUE(0)) ++effects;
    EXPECT(effects == 0);
}

export uniform int main() {
    EXPECT(first_multiple(programIndex % 3 + 1) == (programIndex % 3 ? 6 : 5));
    EXPECT(interleaved(OPAQUE(5)) == 5 && interleaved(OPAQUE(4)) == 4 && into_a_loop(OPAQUE(4)) == 105);
    EXPECT(leaves_unmasked(programIndex) == (programIndex < 2 ? 10 + 10 * programIndex : 30));
    EXPECT(leaves_by_goto(programIndex, OPAQUE(1)) == (programIndex < 2 ? programIndex : 100));
    masks();
    no_lane_means_no_effect();
    int sum = 0, step = 0;
#pragma unroll 2
    cdo {
        switch ((step + programIndex) % 3) {
        case 1:
            continue;
        }
        sum += 5;
    } while (++step < 6);
    EXPECT(sum == 20);
    EXPECT(turns_before_break(programIndex == 1) == (programIndex == 1 ? 4 : 0));
    return failures;
}
