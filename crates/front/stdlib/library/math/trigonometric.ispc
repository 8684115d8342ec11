// The circular functions and their inverses.

#if BITS == 64
// For a large positive `x`, the angle in [-pi/2, pi/2] whose sine is the sine or the cosine of `x`. After Payne and
// Hanek, `x / pi` modulo 2 is computed in fixed point, from only those bits of 1/pi that reach 128 binary places.
static noinline uniform double __large_angle(uniform double x, uniform bool cosine) {
    uniform uint64 bits = __to_bits(x);
    uniform uint64 lower = bits & 0x3ffffffull, upper = (bits >> 26 & 0x3ffffffull) | 0x4000000ull;
    // Bit 63 of the table has weight 1.
    uniform uint32 first = (uniform uint32)(bits >> 52) - (1075u - 63u);
    uniform uint64 high = 0, low = 0, column = 0;
#pragma nounroll
    for (uniform uint32 at = first + 160u; at != first;) {
        at -= 32u;
        column = (column >> 32) + lower * (__inverse_pi_bits[at >> 5] << (at & 31u) >> 32) +
                 upper * (__inverse_pi_bits[(at + 26u) >> 5] << ((at + 26u) & 31u) >> 32);
        low = low >> 32 | high << 32;
        high = high >> 32 | column << 32;
    }
    high += (uniform uint64)cosine << 62;
    uniform uint64 mirror = (uniform uint64)((uniform int64)(high << 1) >> 63);
    uniform uint64 turns = (high ^ mirror) & ~SIGN_BIT;
    uniform double head = (uniform double)(uniform int64)(turns >> 9) * 0x1p-54d;
    uniform double tail = (uniform double)(uniform int64)((turns & 511ull) << 54 | (low ^ mirror) >> 10) * 0x1p-117d;
    // `x - x` makes an infinite angle a NaN.
    return XOR_BITS(head * PI_0 + (head * PI_1 + tail * PI_0), high & SIGN_BIT) + (x - x);
}
#endif

#define LARGE_ANGLE (__have_fma ? BY_TYPE(0x1p16, 0x1p30) : BY_TYPE(0x1p12, 0x1p19))

// Replaces `angle` in the lanes where `x` is large.
#if IS_VARYING
static noinline T __repair_angle(T angle, T x, uniform bool cosine) {
    FOR_LANES(x > LARGE_ANGLE) {
        angle = __insert(angle, LANE, (uniform T)__large_angle((uniform double)__extract(x, LANE), cosine));
    }
    return angle;
}
#else
static inline uniform T __repair_angle(uniform T angle, uniform T x, uniform bool cosine) {
    return (uniform T)__large_angle((uniform double)x, cosine);
}
#endif

// `x - turns * pi`, where twice `turns` is an integer. Each early product is exact, or fused.
static inline V T __subtract_turns(V T x, V T turns) {
    if (__have_fma) {
        V T rest = __fma(turns, -PI_1, __fma(turns, -PI_0, x));
        return FAST ? rest : __fma(turns, -PI_2, rest);
    }
    return x - turns * SHORT_PI_0 - turns * SHORT_PI_1 - turns * SHORT_PI_2 - turns * SHORT_PI_3;
}

static inline V T __small_sine(V T angle) {
    V T square = angle * angle;
    return angle + (angle * square) * __sin_series(square);
}

static inline V T sin(V T x) {
    UNLESS_SYSTEM(sin);
    V T a = __abs(x);
    V T rounded = a * INVERSE_PI + ROUNDER;
    V T angle = XOR_BITS(__subtract_turns(a, rounded - ROUNDER), __to_bits(rounded) << (BITS - 1));
    if (!FAST && ANY(a > LARGE_ANGLE))
        angle = __repair_angle(angle, a, false);
    return XOR_BITS(__small_sine(angle), __to_bits(x) & SIGN_BIT);
}

static inline V T cos(V T x) {
    UNLESS_SYSTEM(cos);
    V T a = __abs(x);
    V T rounded = (a * INVERSE_PI + K(0.5)) + (ROUNDER + K(1.0));
    V T turns = (rounded - (ROUNDER + K(1.0))) - K(0.5);
    V T angle = XOR_BITS(__subtract_turns(a, turns), ~__to_bits(rounded) << (BITS - 1));
    if (!FAST && ANY(a > LARGE_ANGLE))
        angle = __repair_angle(angle, a, true);
    return __small_sine(angle);
}

static inline void sincos(V T x, V T *uniform sine, V T *uniform cosine) {
    *sine = sin(x);
    *cosine = cos(x);
}

static inline V T tan(V T x) {
    UNLESS_SYSTEM(tan);
    V T a = __abs(x);
    V T rounded = a * INVERSE_PI + K(0.5) * ROUNDER;
    V T angle = __subtract_turns(a, rounded - K(0.5) * ROUNDER);
    V bool near_pole = (V SIGNED)(__to_bits(rounded) << (BITS - 1)) < 0;
    V bool large = a > LARGE_ANGLE;
    if (!FAST && ANY(large)) {
        V T to_zero = __repair_angle(angle, a, false), to_pole = __repair_angle(angle, a, true);
        near_pole = __select(large, __abs(to_pole) < __abs(to_zero), near_pole);
        V T nearest = __select(near_pole, -__abs(to_pole), __abs(to_zero));
        angle = __select(large, XOR_BITS(nearest, __to_bits(to_zero * to_pole) & SIGN_BIT), angle);
    }
    V T square = angle * angle;
    V T tangent = angle + (angle * square) * __tan_series(square);
    return XOR_BITS(__select(near_pole, K(-1.0) / tangent, tangent), __to_bits(x) & SIGN_BIT);
}

// The arcsine of `a` up to 1/2, and half its arccosine above that.
static inline V T __folded_arcsine(V T a) {
    V T square = __min(a * a, K(0.5) - K(0.5) * a);
    V T sine = __select(a > K(0.5), __sqrt(square), a);
    return sine + (sine * square) * __asin_series(square);
}

static inline V T asin(V T x) {
    UNLESS_SYSTEM(asin);
    V T a = __abs(x);
    V T folded = __folded_arcsine(a);
    return XOR_BITS(__select(a > K(0.5), K(0.5) * PI_0 - K(2.0) * folded, folded), __to_bits(x) & SIGN_BIT);
}

static inline V T acos(V T x) {
    UNLESS_SYSTEM(acos);
    V T a = __abs(x);
    V T folded = XOR_BITS(__folded_arcsine(a), __to_bits(x) & SIGN_BIT);
    return __select(a > K(0.5), __select(x < ZERO, PI_0, ZERO) + K(2.0) * folded, K(0.5) * PI_0 - folded);
}

// The angle of a slope in [0, 1], or its complement.
static inline V T __octant_angle(V T slope, V bool steep) {
    V T square = slope * slope;
    V T angle = slope + (slope * square) * __atan_series(square);
    return __select(steep, K(0.5) * PI_0 - angle, angle);
}

static inline V T atan(V T x) {
    UNLESS_SYSTEM(atan);
    V T a = __abs(x);
    return XOR_BITS(__octant_angle(__min(K(1.0) / a, a), a > K(1.0)), __to_bits(x) & SIGN_BIT);
}

static inline V T atan2(V T y, V T x) {
    UNLESS_SYSTEM2(atan2, y, x);
    V T rise = __abs(y), run = __abs(x);
    // The operands are ordered so that a NaN in either survives. Equal ones may be 0 or infinite.
    V T ratio = __min(run, rise) / __max(rise, run);
    V T slope = __select(rise == run, __select(run == ZERO, ZERO, K(1.0)), ratio);
    V T angle = __octant_angle(slope, rise > run);
    return XOR_BITS(__select(IS_NEGATIVE(x), PI_0 - angle, angle), __to_bits(y) & SIGN_BIT);
}
