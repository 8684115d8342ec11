// Every masked operation on elements of the type T, under constant masks and under some that are known only in part.
// Each must leave in memory what a scalar loop does.
#include "guarded.isph"

#define W TARGET_WIDTH
#define SIZE (4 * W)
#define ALL (~0ull >> (64 - W))
#define LANE(n) (1ull << (n))

uniform T source[SIZE], actual[SIZE], expected[SIZE];
uniform int16 halves[W];
uniform int32 words[W], order[W];
uniform int64 longs[W];
uniform float floats[W];
uniform double doubles[W];
// A page that cannot be read starts just after the last active lane.
uniform T *uniform at_edge;
uniform T *uniform page_end;
uniform uint64 unknown = 0xb6c9e25d1a7f3486ull;
uniform int failures = 0;

// The second argument says whether the mask is also narrowed by `unknown`.
#define EACH_MASK(run, name)                                                                                      \
    run(name, LANE(0), false) run(name, LANE(1), false) run(name, LANE(W - 1), false)                             \
    run(name, LANE(1) | LANE(W - 2), false) run(name, 7, false) run(name, ALL >> W / 2, false)                    \
    run(name, ALL >> W / 2 | LANE(W - 1), false) run(name, ALL << W / 2 & ALL, false)                             \
    run(name, 0xaaaaaaaaaaaaaaaaull & ALL, false) run(name, ALL ^ LANE(2), false) run(name, ALL, false)           \
    run(name, ALL, true) run(name, LANE(1), true)

static noinline void prepare(uniform uint64 lanes) {
#pragma nounroll
    for (uniform int i = 0; i < SIZE; ++i)
        actual[i] = expected[i] = 101;
    at_edge = page_end - (64 - count_leading_zeros(lanes));
}

static noinline void compare(uniform int line, uniform uint64 lanes) {
#pragma nounroll
    for (uniform int i = 0; i < SIZE; ++i) {
        if (actual[i] != expected[i]) {
            print("the case on line % differs in element % under the mask %\n", line, i, lanes);
            failures = 1;
            return;
        }
    }
}

#define RUN(name, bits, is_narrowed)                         \
    prepare((bits) & (is_narrowed ? unknown : ALL));         \
    name<(bits), is_narrowed>(actual);                       \
    name##_by_lane((bits) & (is_narrowed ? unknown : ALL));

// `gang` and `scalar` do the same to `to`, for the lanes `i`. `count` is the number of active lanes so far.
#define TWO_WAYS(name, gang, scalar)                                                                  \
    template <uint64 BITS, bool IS_NARROWED> static noinline unmasked void name(uniform T to[]) {     \
        const int i = programIndex;                                                                   \
        const bool is_constant_on = ((varying uint64)BITS >> i & 1) != 0;                             \
        bool is_on = IS_NARROWED ? is_constant_on & (((varying uint64)unknown >> i & 1) != 0) : is_constant_on; \
        gang                                                                                          \
    }                                                                                                 \
    static noinline void name##_by_lane(uniform uint64 lanes) {                                       \
        uniform T *uniform to = expected;                                                             \
        _Pragma("nounroll") for (uniform int i = 0, count = 0; i < W; ++i) {                          \
            uniform bool is_on = (lanes >> i & 1) != 0;                                               \
            scalar count += is_on ? 1 : 0;                                                            \
        }                                                                                             \
        compare(__LINE__, lanes);                                                                     \
    }                                                                                                 \
    static void name##_under_each_mask() { EACH_MASK(RUN, name) }

#define STORE(name, place, value) TWO_WAYS(name, if (is_on) place = (T)(value);, if (is_on) place = (T)(value);)
#define LOAD(name, value) TWO_WAYS(name, to[i] = is_on ? (T)(value) : (T)3;, to[i] = is_on ? (T)(value) : (T)3;)

STORE(store, to[i], source[i])
STORE(store_halves, to[i], halves[i])
STORE(store_words, to[i], words[i])
STORE(store_longs, to[i], longs[i])
STORE(store_floats, to[i], floats[i])
STORE(store_doubles, to[i], doubles[i])
STORE(store_mixed, to[i], (int16)words[i] ^ (int16)longs[i])
STORE(store_signed_saturated, to[i], clamp(words[i], -128, 127))
STORE(store_unsigned_saturated, to[i], min((uint32)words[i], 65535u))
STORE(store_backwards, to[W - 1 - i], words[i])
STORE(store_strided, to[2 * i + 1], words[i])
STORE(scatter, to[order[i]], longs[i])
LOAD(load, at_edge[i])
LOAD(load_widened, (int64)at_edge[i] / 3)
LOAD(load_backwards, source[W - 1 - i])
LOAD(load_strided, source[3 * i + 1])
LOAD(gather, source[order[i]])
TWO_WAYS(store_whole, if (is_on) *(varying T *uniform)to = (T)words[i];, if (is_on) to[i] = (T)words[i];)
TWO_WAYS(compress, if (is_on) packed_store_active(to, source[i]);, if (is_on) to[count] = source[i];)
TWO_WAYS(compress_words, packed_store_active(is_on, to, (T)words[i]);, if (is_on) to[count] = (T)words[i];)
TWO_WAYS(expand, T x = 3; if (is_on) packed_load_active(source, &x); to[i] = x;, to[i] = is_on ? source[count] : (T)3;)

export uniform int main() {
    page_end = (uniform T * uniform)(guarded_page() + PAGE);
#pragma nounroll
    for (uniform int i = 0; i < SIZE; ++i) {
        uniform int lane = i % W;
        source[i] = page_end[-1 - i] = i % 97;
        words[lane] = (lane % 3 - 1) * (0x1234 + 0x101 * lane) + lane;
        halves[lane] = words[lane] + 0x333;
        longs[lane] = 2ll * words[lane];
        floats[lane] = doubles[lane] = lane - 20;
        order[lane] = (5 * lane + 3) % W * 3;
    }
    store_under_each_mask(), store_halves_under_each_mask(), store_words_under_each_mask();
    store_longs_under_each_mask(), store_floats_under_each_mask(), store_doubles_under_each_mask();
    store_mixed_under_each_mask(), store_signed_saturated_under_each_mask(), store_unsigned_saturated_under_each_mask();
    store_backwards_under_each_mask(), store_strided_under_each_mask(), scatter_under_each_mask();
    load_under_each_mask(), load_widened_under_each_mask(), load_backwards_under_each_mask();
    load_strided_under_each_mask(), gather_under_each_mask(), store_whole_under_each_mask();
    compress_under_each_mask(), compress_words_under_each_mask(), expand_under_each_mask();
    return failures;
}
