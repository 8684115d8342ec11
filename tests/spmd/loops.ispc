// Uniform loops that are unrolled or vectorized give the right result for every count, and for overlapping arrays.
#include "expect.isph"

static uniform int data[160];

static noinline void add_one(uniform int to, uniform int from, uniform int count) {
    for (uniform int i = 0; i < count; ++i)
        data[to + i] = data[from + i] + 1;
}

static noinline uniform int sum_up(uniform int first, uniform int last) {
    uniform int sum = 0;
    for (uniform int i = first; i <= last; ++i)
        sum += data[i];
    return sum;
}

static noinline uniform int sum_down(uniform int first, uniform int last) {
    uniform int sum = 0;
    for (uniform int i = last; i >= first; i -= 2)
        sum = 3 * (sum & 0xffff) + data[i];
    return sum;
}

export uniform int main() {
    for (uniform int count = 0; count < 70; ++count) {
        for (uniform int i = 0; i < 160; ++i)
            data[i] = i;
        EXPECT(sum_up(OPAQUE(1), count) == count * (count + 1) / 2);
        uniform int expected = 0;
        for (uniform int i = count; i >= 3; i -= OPAQUE(2))
            expected = 3 * (expected & 0xffff) + i;
        EXPECT(sum_down(3, count) == expected);

        // Each element is one more than the one `distance` before it, which may be new itself.
        uniform int distance = 1 + count % 19;
        add_one(OPAQUE(distance), OPAQUE(0), count);
        for (uniform int i = distance; i < distance + count; ++i)
            EXPECT(data[i] == i % distance + i / distance);
        EXPECT(data[distance + count] == distance + count);
    }
    return failures;
}
