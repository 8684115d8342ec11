// Rounding, reciprocals, roots, exponents and remainders.

static inline V T round(V T x) { return __roundeven(x); }
static inline V T floor(V T x) { return __floor(x); }
static inline V T ceil(V T x) { return __ceil(x); }
static inline V T trunc(V T x) { return __trunc(x); }
static inline V T sqrt(V T x) { return __sqrt(x); }

#if BITS == 32
// The estimate is 0 for some normal results, and repairing that costs more than a division.
static inline V T rcp(V T x) {
    if (!FAST)
        return 1.0f / x;
    V T estimate = __rcp_estimate(x);
    return estimate + estimate * __min(1.0f - x * estimate, 1.0f);
}
static inline V T rcp_fast(V T x) { return __rcp_estimate(x); }
static inline V T rsqrt_fast(V T x) { return __rsqrt_estimate(x); }
static inline V T rsqrt(V T x) {
    V T estimate = __rsqrt_estimate(x);
    // A Newton step always falls short, so it aims a little above 1.
    V T root = x * estimate, excess = root * estimate - 0x1.000002p0f;
    // The bound replaces the NaN that 0 and infinity give.
    if (FAST || __have_fine_estimates)
        return estimate + (-0.5f * estimate) * __max(excess, -1.0f);
    V T result = estimate + (-0.5f * estimate) * excess;
    // This estimate may take a subnormal for 0, and one test finds them all.
    V bool has_failed = !(root < INFINITE);
    if (__rarely(ANY(has_failed)))
        result = __select(has_failed, 1.0f / __sqrt(x), result);
    return result;
}
#else
static inline V T rcp(V T x) { return K(1.0) / x; }
static inline V T rcp_fast(V T x) { return K(1.0) / x; }
static inline V T rsqrt_fast(V T x) { return K(1.0) / __sqrt(x); }
static inline V T rsqrt(V T x) {
#if BITS == 64
    if (__have_fine_estimates) {
        V T estimate = __rsqrt_estimate(x);
        // The series of 1 / sqrt(1 - e). The bound replaces the NaN that 0 and infinity give.
        V T e = __min(K(1.0) - (x * estimate) * estimate, K(1.0));
        return estimate + (estimate * e) * (K(0.5) + e * (K(0.375) + e * K(0.3125)));
    }
#endif
    return K(1.0) / __sqrt(x);
}
#endif

// The leading half of the significand. Such halves multiply exactly.
#define HALF_BITS (FRACTION_BITS / 2 + 1)
static inline V T __upper_half(V T x) { return __from_bits(__to_bits(x) >> HALF_BITS << HALF_BITS); }

// `a * b - product`, where `product` is `a * b` rounded.
static inline V T __product_error(V T a, V T b, V T product) {
    if (__have_fma)
        return __fma(a, b, -product);
    V T a_high = __upper_half(a), b_high = __upper_half(b);
    V T a_low = a - a_high, b_low = b - b_high;
    return a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low;
}

// Three factors span every useful `n`. The most extreme comes last, so a subnormal result is rounded once.
#define NORMAL_EXPONENT(n) __min(__max(n, 1 - BIAS), BIAS)
#define FACTOR(n) __from_bits((V UNSIGNED)((n) + BIAS) << FRACTION_BITS)
static inline V T ldexp(V T x, V int n) {
    V int last = NORMAL_EXPONENT(n);
    V int middle = NORMAL_EXPONENT(n - last);
    V int first = NORMAL_EXPONENT(n - last - middle);
    return x * FACTOR(first) * FACTOR(middle) * FACTOR(last);
}

static inline V T frexp(V T x, V int *uniform exponent) {
    V bool subnormal = __abs(x) < LEAST_NORMAL;
    V bool ordinary = and(x != ZERO, isfinite(x));
    V UNSIGNED bits = __to_bits(__select(subnormal, x * POWER_OF_TWO(BITS), x));
    V int biased = (V int)(bits << 1 >> (FRACTION_BITS + 1));
    *exponent = __select(ordinary, biased - __select(subnormal, BIAS - 1 + BITS, BIAS - 1), 0);
    return __select(ordinary, __from_bits((bits & ~__to_bits(INFINITE)) | __to_bits(K(0.5))), x);
}

// The exact remainder of positive numbers whose quotient, rounded down or one above that, is short enough.
#define SHORT_QUOTIENT_BITS (__have_fma ? FRACTION_BITS - 1 : FRACTION_BITS - HALF_BITS)
static inline V T __remainder_step(V T a, V T b, V T quotient) {
    V T rest;
    if (__have_fma) {
        rest = __fma(-quotient, b, a);
    } else {
        // Taking `b` away first keeps the products finite.
        V T high = __upper_half(b), fewer = quotient - K(1.0);
        rest = (a - high - fewer * high) - quotient * (b - high);
    }
    return __select(a < b, a, __select(rest < ZERO, rest + b, rest));
}

// Long division, by multiples of `b` that leave a short quotient each.
static noinline V T __long_remainder(V T a, V T b) {
    V int a_exponent, b_exponent;
    frexp(b, &b_exponent);
    do {
        frexp(a, &a_exponent);
        V T multiple = ldexp(b, __max(a_exponent - b_exponent - (SHORT_QUOTIENT_BITS - 1), 0));
        a = __remainder_step(a, multiple, __trunc(a / multiple));
    } while (ANY(a >= b));
    return a;
}

static inline V T fmod(V T x, V T y) {
    V T a = __abs(x), b = __abs(y);
    V T quotient = __trunc(a / b);
    V T rest = __remainder_step(a, b, quotient);
    if (ANY(quotient > POWER_OF_TWO(SHORT_QUOTIENT_BITS)))
        rest = __long_remainder(a, b);
    return __copysign(rest, x);
}
