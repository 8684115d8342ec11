// Removing blends, tests and gathers must leave inactive lanes as they were, and must not make them fault.
#include "expect.isph"

static noinline int halvings(int value, int &last) {
    int steps = 0;
    while (value > 1) {
        value /= 2;
        ++steps;
    }
    last = value;
    return steps;
}

// The counter is the same in all active lanes, but lanes leave at different times.
static noinline int sum_until(const uniform int table[], int limit, int &stop) {
    int sum = 0, k = 0;
    for (; k < limit; ++k)
        sum += table[k];
    stop = k;
    return sum;
}

static noinline int read_if(const uniform int *uniform maybe_null, bool wanted) {
    int index = 0, value = -1;
    if (wanted)
        value = maybe_null[index];
    return value;
}

export uniform int main() {
    int last = 0;
    EXPECT(halvings(OPAQUE(1 << (programIndex % 8)) - (programIndex == 0 ? 5 : 0), last) == programIndex % 8);
    EXPECT(last == (programIndex == 0 ? -4 : 1));

    uniform int table[programCount];
    table[programIndex] = programIndex + 1;
    int stop = 0;
    EXPECT(sum_until(table, OPAQUE(programIndex), stop) == programIndex * (programIndex + 1) / 2);
    EXPECT(stop == programIndex);

    EXPECT(read_if(NULL, OPAQUE(0) != 0) == -1);
    EXPECT(read_if(table, programIndex == OPAQUE(1)) == (programIndex == 1 ? 1 : -1));

    // A cross-lane operation sees the old value of an inactive lane.
    int seen = OPAQUE(programIndex);
    if (programIndex % 2 == 0) {
        seen += 100;
        EXPECT(rotate(seen, 1) == programIndex + 1);
    }

    uniform int8 bytes[programCount] = {0};
    int far = programIndex % 2 == 0 ? programCount - 1 - programIndex : OPAQUE(1 << 30);
    if (programIndex % 2 == 0)
        bytes[far] = bytes[far] + programIndex + 1;
    EXPECT(bytes[programIndex] == (programIndex % 2 == 0 ? 0 : programCount - programIndex));

    static const uniform int small[4] = {10, 20, 30, 40};
    EXPECT(small[OPAQUE(programIndex * 3) & 3] == 10 + 10 * (programIndex * 3 & 3));
    return failures;
}
