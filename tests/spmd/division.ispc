// Varying division by constant, uniform and varying divisors gives what scalar division gives.
#include "expect.isph"

static const uniform int EDGES[] = {1, 2, 3, 7, 100, 127, 128, 255, 256, 641, 32767, 65535, 65537, 8388607, 8388609, 16777217,
                                    715827883, 1073741824, 2147483646, 2147483647, -2147483647 - 1};
#define EDGE_COUNT 21

template <typename T> noinline void expect_quotient(T x, T y, T quotient, T remainder) {
    foreach_active (lane) {
        uniform T a = extract(x, lane), b = extract(y, lane);
        EXPECT(extract(quotient, lane) == (uniform T)(a / b) && extract(remainder, lane) == (uniform T)(a % b));
    }
}

template <typename T> noinline void check_divisor(uniform T divisor) {
    foreach (i = 0 ... OPAQUE(6 * EDGE_COUNT)) {
        T x = ((unsigned int)EDGES[i / 6] + i % 3 - 1) * (i % 2 == 0 ? 1u : 0xffffffffu);
        expect_quotient<T>(x, divisor, x / divisor, x % divisor);
        T near = x - x % divisor;
        expect_quotient<T>(near, divisor, near / divisor, near % divisor);
        expect_quotient<T>(x, 7, x / 7, x % 7);
        if (x != 0 && x != (T)-1) {
            expect_quotient<T>(divisor, x, divisor / x, divisor % x);
            expect_quotient<T>(x, divisor, x / divisor, x % divisor);
        }
    }
}

template <typename T> void check_type() {
    for (uniform int i = 0; i < 2 * EDGE_COUNT; ++i) {
        uniform T divisor = (uniform unsigned int)EDGES[i / 2] * (i % 2 == 0 ? 1u : 0xffffffffu);
        if (divisor != 0 && divisor != (uniform T)-1)
            check_divisor<T>(divisor);
    }
}

// Dividends of few bits, all of them, in lanes of 32.
template <typename Small, int divisor> noinline void check_small() {
    foreach (i = 0 ... OPAQUE(sizeof(uniform Small) == 1 ? 256 : 65536)) {
        int x = (Small)i;
        expect_quotient<int>(x, OPAQUE(divisor), x / divisor, x % divisor);
    }
}

export uniform int main() {
    check_small<int8, 3>();
    check_small<uint8, 100>();
    check_small<int16, 7>();
    check_small<int16, 10>();
    check_small<uint16, 255>();
    check_small<uint16, 7>();
    check_type<int8>();
    check_type<uint8>();
    check_type<int16>();
    check_type<uint16>();
    check_type<int32>();
    check_type<uint32>();
    return failures;
}
