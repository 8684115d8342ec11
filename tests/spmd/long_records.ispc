// Records of seven words or more are read and written four words at a time, forwards, backwards and in part.
#include "expect.isph"

#define COUNT (2 * programCount)
static uniform int from[16 * 2 * 64], to[16 * 2 * 64 + 2];

template <int WORDS> noinline void copy(uniform int out[], const uniform int input[], uniform int count) {
    foreach (i = 0 ... count) {
        int record[WORDS];
#pragma unroll
        for (uniform int word = WORDS - 1; word >= 0; --word)
            record[word] = input[WORDS * i + word];
#pragma unroll
        for (uniform int word = 0; word < WORDS; ++word)
            out[WORDS * (count - 1 - i) + (word + 2) % WORDS] = record[word] + 1000 * word;
    }
}

template <int WORDS> noinline void check() {
    for (uniform int i = 0; i < WORDS * COUNT + 2; ++i)
        to[i] = -1;
    copy<WORDS>(to + 1, from, OPAQUE(COUNT));
    EXPECT(to[0] == -1 && to[WORDS * COUNT + 1] == -1);
    for (uniform int i = 0; i < COUNT; ++i)
        for (uniform int word = 0; word < WORDS; ++word)
            EXPECT(to[1 + WORDS * (COUNT - 1 - i) + (word + 2) % WORDS] == WORDS * i + word + 1000 * word);
    foreach (i = 0 ... OPAQUE(COUNT)) {
        uniform int *record = from + WORDS * i;
        int sum = record[1] + 2 * record[2] + 3 * record[4] + 4 * record[WORDS - 1];
        EXPECT(sum == 10 * WORDS * i + 17 + 4 * (WORDS - 1));
    }
}

export uniform int main() {
    for (uniform int i = 0; i < 16 * COUNT; ++i)
        from[i] = i;
    check<7>();
    check<8>();
    check<9>();
    check<14>();
    return failures;
}
