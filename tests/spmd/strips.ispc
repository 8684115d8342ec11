// Loops in which each lane walks a strip of its own end together, and counts kept by lane stay apart.
#include "expect.isph"

static uniform int data[64 * 9];

static noinline int sum_strip(uniform int first, uniform int length) {
    int sum = 0;
    for (int k = first + programIndex * length; k < first + (programIndex + 1) * length; ++k)
        sum += data[k];
    return sum;
}

static noinline int count_in_strip(uniform int length, int wanted) {
    int counts[16];
    for (uniform int j = 0; j < 16; ++j)
        counts[j] = 0;
    cfor (int k = programIndex * length; k < (programIndex + 1) * length; ++k)
        counts[*(uniform uint8 * varying)&data[k] & 15]++;
    return counts[wanted];
}

export uniform int main() {
    foreach (i = 0 ... 64 * 9)
        data[i] = i;
    for (uniform int length = -2; length < 9; ++length) {
        uniform int count = max(length, 0);
        int expected = count * (3 + programIndex * count) + count * (count - 1) / 2;
        EXPECT(sum_strip(OPAQUE(3), length) == expected);
        if (programIndex % 3 == 1)
            EXPECT(sum_strip(OPAQUE(3), length) == expected);
        EXPECT(count_in_strip(length, (programIndex * count) & 15) == min(count, 1));
    }
    return failures;
}
