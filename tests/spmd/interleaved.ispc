// Loops whose gangs run at once give what one element at a time gives, for every count of elements.
#include "expect.isph"

#define MOST 200
static uniform uint32 input[MOST + 64], output[MOST + 64], expected[MOST + 64];

static inline uniform uint32 mix(uniform uint32 x) { return (x * x + 1) * 69069u >> 3; }
static inline uint32 mix(uint32 x) { return (x * x + 1) * 69069u >> 3; }

// The body runs in a `foreach`, and again on scalars.
#define BOTH_WAYS(name, ...)                                                                                   \
    template <typename T, typename I>                                                                          \
    static inline void name##_body(uniform uint32 out[], const uniform uint32 in[], I i, T &sum, uniform int n) { \
        T x = in[i];                                                                                           \
        __VA_ARGS__                                                                                            \
    }                                                                                                          \
    static noinline uniform uint32 name##_gangs(uniform uint32 out[], const uniform uint32 in[], uniform int n) { \
        uint32 sum = 0;                                                                                        \
        foreach (i = 0 ... n)                                                                                  \
            name##_body<varying uint32, varying int>(out, in, i, sum, n);                                      \
        return reduce_add(sum);                                                                                \
    }                                                                                                          \
    static noinline void name() {                                                                              \
        for (uniform int n = 0; n < MOST; n += 1 + n / 16) {                                                   \
            uniform uint32 sum = 0;                                                                            \
            for (uniform int i = 0; i < MOST + 64; ++i)                                                        \
                output[i] = expected[i] = i;                                                                   \
            for (uniform int i = 0; i < n; ++i)                                                                \
                name##_body<uniform uint32, uniform int>(expected, input, i, sum, n);                          \
            EXPECT(name##_gangs(output, input, OPAQUE(n)) == sum);                                             \
            for (uniform int i = 0; i < MOST + 64; ++i)                                                        \
                EXPECT(output[i] == expected[i]);                                                              \
        }                                                                                                      \
    }

BOTH_WAYS(uniform_loop, for (uniform int k = 0; k < n % 7; ++k) x = mix(x); out[i] += x; sum += x;)
BOTH_WAYS(divergent_loop, T steps = 0; while (x % 8 != 0 && steps < 40) { x = mix(x); ++steps; } out[i] = x + steps;)
BOTH_WAYS(two_exits, for (uniform int k = 0; k < n % 9; ++k) { x = mix(x); if (x % 4 == 0) break; x = mix(mix(mix(mix(mix(mix(x)))))); } out[i] = x;)
BOTH_WAYS(rare_loop, if (x % 16 == 3) { for (uniform int k = 0; k <= n % 5; ++k) x = mix(x); sum += 1; } out[i] = x;)
BOTH_WAYS(loop_that_stores, for (T k = 0; k < in[i] % 4; ++k) { x = mix(mix(x)); out[i] = x; })
BOTH_WAYS(loop_that_divides, T y = x >> 9; while (y != 0) { T rest = x % y; x = y; y = rest; } out[i] = x;)
// A gang reads what the gang before it wrote, at every width up to 64.
BOTH_WAYS(dependent_gangs, x += out[i]; for (uniform int k = 0; k <= n % 7; ++k) x = mix(x); out[i + 64] = x;)

// Each gang leaves the loop in a round of its own, which it must remember.
static noinline void count_rounds(uniform uint32 out[], const uniform uint32 in[], uniform int n) {
    foreach (i = 0 ... n) {
        uint32 x = in[i];
        uniform int rounds = 0;
        for (uint32 k = 0; k <= in[i / programCount] % 5; ++k, ++rounds)
            x = mix(mix(x));
        out[i] = x << 3 | rounds;
    }
}

// Likewise, with the previous gang's results as its input.
static noinline void chain_gangs(uniform uint32 out[], uniform int n) {
    foreach (i = 0 ... n) {
        uint32 x = out[i];
        for (uniform int k = 0; k < OPAQUE(3); ++k)
            x = mix(x);
        out[i + programCount] = x;
    }
}

// Rows that are too short make one gang's column another's. `last` is declared before the loop, and set in it.
static inline void walk_column(uniform uint32 out[], const uniform uint32 in[], int i, uint32 &last, uniform int rows, uniform int row) {
    uint32 x = in[i];
    for (uniform int r = 0; r < rows; ++r) {
        for (uniform int k = 0; k < row % 4; ++k)
            last = x = mix(x + r);
        out[r * row + i] = x;
    }
}

static noinline uint32 walk_columns(uniform uint32 out[], const uniform uint32 in[], uniform int n, uniform int rows, uniform int row) {
    uint32 last = 7;
    for (uniform int i = 0; i < n; i += programCount)
        walk_column(out, in, i + programIndex, last, rows, row);
    return last;
}

static noinline void walk_one_column(uniform uint32 out[], uniform int i, uint32 &last, uniform int rows, uniform int row) {
    walk_column(out, input, i + programIndex, last, rows, row);
}

static noinline void columns() {
    for (uniform int row = 0; row < 68; ++row) {
        uint32 last = 7;
        for (uniform int i = 0; i < MOST + 64; ++i)
            output[i] = expected[i] = i;
        for (uniform int i = 0; i < 128; i += programCount)
            walk_one_column(expected, i, last, 3, row);
        EXPECT(walk_columns(output, input, OPAQUE(128), OPAQUE(3), row) == last);
        for (uniform int i = 0; i < MOST + 64; ++i)
            EXPECT(output[i] == expected[i]);
    }
}

export uniform int main() {
    for (uniform int i = 0; i < MOST + 64; ++i)
        input[i] = mix(mix(i + 12345));
    uniform_loop();
    divergent_loop();
    two_exits();
    rare_loop();
    loop_that_stores();
    loop_that_divides();
    dependent_gangs();
    columns();
    count_rounds(output, input, OPAQUE(192));
    for (uniform int i = 0; i < 192; ++i)
        EXPECT((output[i] & 7) == input[i / programCount] % 5 + 1);
    chain_gangs(output, OPAQUE(192));
    for (uniform int i = 0; i < 192; ++i)
        EXPECT(output[i + programCount] == mix(mix(mix(output[i]))));
    return failures;
}
