// Compares the intrinsics of ours.ispc with the C compiler's, on seeded inputs that are rich in edge cases.
#include <emmintrin.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { ROUNDS = 2000, MAX_RESULTS = 512 };
int ours(const float *, const double *, const uint8_t *, uint8_t *);

static __attribute__((noinline)) int theirs(const float *floats, const double *doubles, const uint8_t *bytes, uint8_t *results) {
    int used = 0;
#define V
#include "run.h"
}

static uint32_t next(void) {
    static uint64_t state = 1;
    return (state = state * 6364136223846793005u + 1442695040888963407u) >> 32;
}

static double number(void) {
    static const double edges[] = {0.0, -0.0, 0.5, 1.5, -2.5, 0x1p31, -0x1p31, 0x1p31 - 0.5, -0x1p31 - 0.5, 0x1p63, INFINITY, NAN};
    return next() % 3 ? (int32_t)next() / (double)(1 << next() % 24) : edges[next() % 12];
}

// The sign of a NaN is nobody's promise.
static int differ(const uint8_t *a, const uint8_t *b) {
    float x[4], y[4];
    double p[2], q[2];
    memcpy(x, a, 16), memcpy(y, b, 16), memcpy(p, a, 16), memcpy(q, b, 16);
    for (int k = 0; k < 4; k++)
        if (memcmp(&x[k], &y[k], 4) && !(isnan(x[k]) && isnan(y[k]) && ((a[4 * k] | b[4 * k]) == 0)) &&
            !(isnan(p[k / 2]) && isnan(q[k / 2]) && (a[k / 2 * 8] | b[k / 2 * 8]) == 0))
            return 1;
    return 0;
}

int main(void) {
    _Alignas(16) static float floats[8];
    _Alignas(16) static double doubles[4];
    _Alignas(16) static uint8_t bytes[32], results[2][MAX_RESULTS][16];
    for (int round = 0; round < ROUNDS; round++) {
        for (int k = 0; k < 32; k++) {
            floats[k % 8] = number(), doubles[k % 4] = number();
            bytes[k] = round % 2 ? next() : (uint8_t[]){0, 0x7f, 0x80, 0xff}[next() % 4];
        }
        memset(results, 0x55, sizeof results);
        int count = theirs(floats, doubles, bytes, results[0][0]);
        if (count < 300 || count > MAX_RESULTS || ours(floats, doubles, bytes, results[1][0]) != count)
            return printf("there are %d results\n", count), 1;
        for (int k = 0; k < count; k++)
            if (differ(results[0][k], results[1][k]))
                return printf("result %d differs in round %d\n", k, round), 1;
    }
    return 0;
}
