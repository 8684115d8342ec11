// Vectors that round without SSE4, and tests that are joined in lanes, give what they give unoptimized.
#include <math.h>
#include <string.h>

enum { COUNT = 96 };

#define BOTH(name, type, parameters, body)                       \
    __attribute__((noinline)) static type name parameters { body } \
    __attribute__((noinline, optnone)) static type plain_##name parameters { body }
#define ROUNDS(name, type) BOTH(all_##name, void, (type *x), for (int i = 0; i < COUNT; i++) x[i] = name(x[i]);)
#define AT(i) (x[i] == key)

ROUNDS(floorf, float) ROUNDS(ceilf, float) ROUNDS(truncf, float) ROUNDS(roundf, float)
ROUNDS(floor, double) ROUNDS(ceil, double) ROUNDS(trunc, double) ROUNDS(round, double)
BOTH(has, int, (const int *x, int key), return AT(0) | AT(1) | AT(2) | AT(3) | AT(4) | AT(5) | AT(6) | AT(7) | AT(8);)
BOTH(order, int, (int a, int b), switch ((a > b) - (a < b)) { case -1: return a * 3; case 0: return 7; default: return b / a; })

static const double edges[COUNT / 6] = {0, 1e-40, 0.25, 0.5, 1, 1.5, 2.5, 3.75, 4194303.5, 8388607.5, 8388609, 0x1p52 - 0.5,
                                        0x1p52 + 1, 1e30, INFINITY, NAN};

#define DIFFERS(name, type, step)                                                   \
    {                                                                               \
        type x[COUNT], y[COUNT];                                                    \
        for (int i = 0; i < COUNT; i++) {                                           \
            type edge = i % 2 ? -edges[i / 6] : edges[i / 6];                       \
            x[i] = y[i] = i % 6 < 2 ? edge : step(edge, i % 6 < 4 ? 0 : edge * 2);  \
        }                                                                           \
        all_##name(x), plain_all_##name(y);                                         \
        for (int i = 0; i < COUNT; i++)                                             \
            if (isnan(y[i]) ? !isnan(x[i]) : memcmp(x + i, y + i, sizeof *x)) return 1; \
    }

int main(void) {
    DIFFERS(floorf, float, nextafterf) DIFFERS(ceilf, float, nextafterf) DIFFERS(truncf, float, nextafterf)
    DIFFERS(roundf, float, nextafterf) DIFFERS(floor, double, nextafter) DIFFERS(ceil, double, nextafter)
    DIFFERS(trunc, double, nextafter) DIFFERS(round, double, nextafter)
    const int numbers[] = {3, 1, 4, 15, 9, 2, 6, 5, 8, 7};
    for (int key = 0; key < 17; key++)
        if (has(numbers, key) != plain_has(numbers, key) || order(8, key) != plain_order(8, key)) return 2;
    return 0;
}
