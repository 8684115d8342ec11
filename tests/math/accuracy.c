/* Prints the greatest error of each math function against the C library's `long double`, and fails above 4 ULP.
 *
 *     lanewright run tests/math/kernels.ispc tests/math/accuracy.c -- [BATCHES]
 *
 * The first batch pairs every special value with every other. The rest are seeded, and take turns among ordinary
 * ranges, every exponent, and the places where a function is hardest. */
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SPECIALS = 32, BATCH = SPECIALS * SPECIALS, BOUND = 4 };

#define rsqrtl(x) (1 / sqrtl(x))
#define rcpl(x) (1 / (x))
#define DECLARE(name, arguments)                                     \
    void name##_float(const float *, const float *, float *, int);   \
    void name##_double(const double *, const double *, double *, int); \
    static long double name##_exact(long double x, long double y) { return (void)y, name##l arguments; }
#define UNARY(name, range) DECLARE(name, (x))
#define BINARY(name, range) DECLARE(name, (x, y))
#include "functions.h"
#undef UNARY
#undef BINARY

#define UNARY(name, range) {#name, name##_float, name##_double, name##_exact, range},
#define BINARY UNARY
static const struct Function {
    const char *name;
    void (*in_float)(const float *, const float *, float *, int);
    void (*in_double)(const double *, const double *, double *, int);
    long double (*exact)(long double, long double);
    double range;
} functions[] = {
#include "functions.h"
};

/* The last three are the numbers that lie nearest to a multiple of pi/2. */
static const double specials[SPECIALS] = {
    NAN, INFINITY, -INFINITY, 0.0, -0.0, 1e-40, -1e-40, 1e-310, -1e-310, 1, -1, 2, -2, 3, -3, 0.5, -0.5,
    FLT_MAX, -FLT_MAX, DBL_MAX, -DBL_MAX, FLT_MIN, DBL_MIN, 88.7, 89.4, 709.7, 710.4, -745, -103.9,
    0x1.6ac5b262ca1ffp849, 0x1.f37c8ap95, 0x1.f9cbe2p7,
};

static uint64_t next_random(uint64_t *state) { /* SplitMix64 */
    uint64_t z = *state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

static void sample(const struct Function *f, bool wide, int batch, uint64_t *state, double *x, double *y) {
    uint64_t a = next_random(state), b = next_random(state);
    double u = (int64_t)next_random(state) * 0x1p-63, v = (int64_t)next_random(state) * 0x1p-63;
    int greatest = wide ? DBL_MAX_EXP : FLT_MAX_EXP, exponents = 2 * greatest + 24;
    switch (batch % 6) {
    case 0: *x = ldexp(u, greatest - (int)(a % exponents)), *y = ldexp(v, greatest - (int)(b % exponents)); break;
    case 1: *x = ldexp(u, (int)(a % 64) - 32), *y = ldexp(v, (int)(b % 32) - 16); break;
    case 2: *x = (a >> (33 + b % 30)) * M_PI_2, *y = rint(4 * v); break;
    case 3: *x = 1 + ldexp(u, -(int)(a % 8 * (a % 7))), *y = v * 0.7 * greatest / log(*x); break;
    case 4: *x = u * f->range, *y = 8 * v; break;
    default: *x = u * f->range / 4, *y = v;
    }
}

/* Infinite where the class or the sign of a zero is wrong. */
static double ulps(double got, long double exact, bool wide) {
    double rounded = wide ? (double)exact : (float)exact;
    if (!isfinite(got) || !isfinite(rounded))
        return got == rounded || (isnan(got) && isnan(rounded)) ? 0 : INFINITY;
    if (exact == 0)
        return got == 0 && !signbit(got) == !signbit(exact) ? 0 : INFINITY;
    int exponent = fmax(ilogbl(exact), (wide ? DBL_MIN_EXP : FLT_MIN_EXP) - 1);
    return ldexpl(fabsl(got - exact), (wide ? DBL_MANT_DIG : FLT_MANT_DIG) - 1 - exponent);
}

static bool measure(const struct Function *f, bool wide, int batches) {
    double worst = 0, worst_x = 0, worst_y = 0, x[BATCH], y[BATCH], out[BATCH];
    float narrow_x[BATCH], narrow_y[BATCH], narrow_out[BATCH];
    uint64_t state = 1;
    for (int batch = 0; batch < batches; batch++) {
        for (int i = 0; i < BATCH; i++) {
            x[i] = specials[i % SPECIALS], y[i] = specials[i / SPECIALS];
            if (batch > 0)
                sample(f, wide, batch, &state, &x[i], &y[i]);
            if (!wide)
                x[i] = narrow_x[i] = x[i], y[i] = narrow_y[i] = y[i];
        }
        wide ? f->in_double(x, y, out, BATCH) : f->in_float(narrow_x, narrow_y, narrow_out, BATCH);
        for (int i = 0; i < BATCH; i++) {
            double error = ulps(wide ? out[i] : narrow_out[i], f->exact(x[i], y[i]), wide);
            if (error > worst)
                worst = error, worst_x = x[i], worst_y = y[i];
        }
    }
    printf("%-6s %-6s %5.2f ULP at (%a, %a)\n", f->name, wide ? "double" : "float", worst, worst_x, worst_y);
    return worst <= BOUND;
}

int main(int argc, char **argv) {
    int batches = argc > 1 ? atoi(argv[1]) : 25;
    bool within = true;
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
        within &= measure(&functions[i], false, batches) & measure(&functions[i], true, batches);
    return !within;
}
