// Loops that count bits, extremes that skip NaN, and stores to one of two variables give what they give unoptimized.
#include <math.h>
#include <stdint.h>

#ifdef __x86_64__
#define POPCOUNT target("popcnt")
#else
#define POPCOUNT
#endif

#define BOTH(name, type, body)                                            \
    __attribute__((noinline, POPCOUNT)) static long name(type x) { body } \
    __attribute__((noinline, optnone)) static long plain_##name(type x) { body }

BOTH(set_bits, uint64_t, long n = 0; while (x) { x &= x - 1; n++; } return n;)
BOTH(at_least_one, uint32_t, long n = 3; do { x &= x - 1; n += 2; } while (x); return n;)
BOTH(length, uint32_t, long n = 0; while (x) { x >>= 1; n++; } return n;)
BOTH(logarithm, uint64_t, long n = 0; while (x >>= 1) n++; return n;)
BOTH(above_one, uint16_t, long n = 0; for (; x > 1; x >>= 1) n++; return n;)
BOTH(varint, uint64_t, long n = 1; while (x >= 128) { x >>= 7; n++; } return n;)
BOTH(digits, uint8_t, long n = 0; do n++; while (x >>= 3); return n;)
BOTH(no_power, uint32_t, long n = 0; while (x > 100) { x >>= 2; n++; } return n;)
BOTH(with_rest, uint32_t, long n = 0; while (x > 15) { x >>= 2; n++; } return n + 64 * x;)
BOTH(two_variables, uint64_t, long a = 1; long b = 2; for (; x; x /= 3) { long *p = x & 1 ? &a : &b; *p = *p / 2 + a + 5; } return a - b;)

__attribute__((noinline)) static float greatest(const float *values, int count, float most) {
    for (int i = 0; i < count; i++) most = fmaxf(most, values[i]);
    return most;
}

#define DIFFERS(name) (name(x) != plain_##name(x))

int main(void) {
    for (int bit = 0; bit < 64; bit++)
        for (int nearby = -2; nearby < 4; nearby++) {
            uint64_t x = ((uint64_t)1 << bit) + nearby;
            if (DIFFERS(set_bits) || DIFFERS(at_least_one) || DIFFERS(length) || DIFFERS(logarithm) || DIFFERS(above_one) ||
                DIFFERS(varint) || DIFFERS(digits) || DIFFERS(no_power) || DIFFERS(with_rest) || DIFFERS(two_variables))
                return 1;
        }
    float values[70];
    for (int place = 0; place < 70; place++) {
        for (int i = 0; i < 70; i++) values[i] = i == place ? -5 : NAN;
        if (greatest(values, 70, NAN) != -5 || greatest(values, 70, 2) != 2 || !isnan(greatest(values, place, NAN))) return 2;
    }
    return 0;
}
