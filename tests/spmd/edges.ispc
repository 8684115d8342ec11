// Loops and accesses whose masks are full but at the edges give what scalar code gives.
#include "expect.isph"

#define COUNT 150

noinline int sum_of_taps(const uniform int values[], int at, uniform int taps) {
    int sum = 0, last = -1;
    if (at % 3 != 1) {
        for (int k = 0; k < taps; ++k) {
            sum += values[at + k];
            last = k;
        }
    }
    return 100 * sum + last;
}

noinline void copy_by_hand(uniform int to[], const uniform int from[], uniform int count) {
    for (int i = programIndex; i < count; i += programCount)
        if (i > 2)
            to[i] = from[i - 1];
}

noinline int read_twice(uniform int values[], int at, uniform bool writes) {
    int first = 0, second = 0;
    if (at % 2 == 0)
        first = values[at * 7 % COUNT];
    if (writes)
        values[0] = -values[0];
    if (at % 4 == 0)
        second = values[at * 7 % COUNT];
    return first + 1000 * second;
}

noinline int first_above(const uniform int values[], uniform int count, int limit) {
    for (int i = 0; i < count; ++i)
        if (values[i] > limit)
            return i;
    return -1;
}

noinline void count_by_turns(uniform int counts[], uniform int copies[], const uniform int values[]) {
    foreach (i = 0 ... COUNT) {
        foreach_active (lane) {
            counts[i % 7] += values[i];
            copies[i] = counts[i % 7];
        }
    }
}

export uniform int main() {
    uniform int values[COUNT], copies[COUNT];
    uniform unsigned int8 bits[COUNT];
    for (uniform int i = 0; i < COUNT; ++i) {
        values[i] = i + 1;
        bits[i] = 37 * i;
    }
    for (uniform int taps = 0; taps < OPAQUE(4); ++taps) {
        int sum = taps * (programIndex + 1) + taps * (taps - 1) / 2;
        EXPECT(sum_of_taps(values, programIndex, taps) == (programIndex % 3 == 1 ? -1 : 100 * sum + taps - 1));
    }
    for (uniform int count = 0; count < OPAQUE(COUNT); count += 13) {
        foreach (i = 0 ... COUNT) copies[i] = -1;
        copy_by_hand(copies, values, count);
        for (uniform int i = 0; i < COUNT; ++i)
            EXPECT(copies[i] == (i > 2 && i < count ? i : -1));
    }
    foreach (i = 0 ... OPAQUE(COUNT)) copies[i] = (bits[i >> 3] >> (i & 7) & 1) + 2 * values[i / 2];
    for (uniform int i = 0; i < COUNT; ++i)
        EXPECT(copies[i] == (bits[i >> 3] >> (i & 7) & 1) + 2 * (i / 2 + 1));
    for (uniform int count = 0; count < OPAQUE(9); count += 4)
        EXPECT(first_above(values, count, 2 * programIndex) == (2 * programIndex < count ? 2 * programIndex : -1));
    uniform int counts[7] = {0, 0, 0, 0, 0, 0, 0};
    count_by_turns(counts, copies, values);
    for (uniform int i = 0; i < COUNT; ++i)
        EXPECT(copies[i] == i + 1 + (i < 7 ? 0 : copies[i - 7]));
    int own = programIndex * 7 % COUNT + 1, first = programIndex % 2 == 0 ? own : 0, second = programIndex % 4 == 0 ? own : 0;
    EXPECT(read_twice(values, programIndex, false) == first + 1000 * second);
    EXPECT(read_twice(values, programIndex, true) == first + 1000 * (own == 1 ? -second : second));
    return failures;
}
