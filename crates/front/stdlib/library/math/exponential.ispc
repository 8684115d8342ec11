// Exponentials, logarithms and powers.

// Rounds to an integer `k`, and leaves `k + 2 * BIAS` in the low bits.
#define EXPONENT_ROUNDER (ROUNDER + 2 * BIAS)
// Beyond this every exponential is 0 or infinite.
#define EXPONENT_LIMIT BY_TYPE(160.0, 1400.0)
// The operands are ordered so that a NaN survives.
#define BOUNDED(x, limit) __min(limit, __max(-limit, x))

// `y * 2^k`, in two factors, so that overflow and gradual underflow need no test.
static inline V T __scale(V T y, V T rounded) {
    V UNSIGNED both = __to_bits(rounded);
    V UNSIGNED first = both >> 1;
    return y * __from_bits(first << FRACTION_BITS) * __from_bits((both - first) << FRACTION_BITS);
}

static inline V T __round_exponent(V T x) { return x * LOG2_E + EXPONENT_ROUNDER; }

// `x - k * log(2)`. The first product is exact.
static inline V T __exponent_rest(V T x, V T rounded) {
    V T k = rounded - EXPONENT_ROUNDER;
    return x - k * SHORT_LN2_0 - k * SHORT_LN2_1;
}

static inline V T __small_expm1(V T x) { return x + (x * x) * __expm1_series(x); }

static inline V T exp(V T x) {
    UNLESS_SYSTEM(exp);
    // Where the result is normal, `k` is simply added to its exponent. The rounder's own bits are shifted out.
    V T rounded = x * LOG2_E + ROUNDER;
    V T k = rounded - ROUNDER;
    V T rest = x - k * SHORT_LN2_0 - k * SHORT_LN2_1;
    V T significand = K(1.0) + rest * __exp_series(rest);
    V T result = __from_bits(__to_bits(significand) + (__to_bits(rounded) << FRACTION_BITS));
    // Underflow is common enough, in bell curves, that its path is inline too.
    if (ANY(!(__abs(x) < BY_TYPE(86.0, 707.0)))) {
        V T scaled = __scale(significand, k + EXPONENT_ROUNDER);
        result = x < -EXPONENT_LIMIT ? K(0.0) : scaled;
        result = x > EXPONENT_LIMIT ? GREATEST : result;
    }
    return result;
}

// `exp(a) / 2` for a positive `a`, even where `exp(a)` overflows.
static inline V T __half_exp(V T a) {
    V T bounded = __min(EXPONENT_LIMIT, a);
    V T rounded = __round_exponent(bounded);
    return __scale(K(0.5) + K(0.5) * __small_expm1(__exponent_rest(bounded, rounded)), rounded);
}

static inline V T expm1(V T x) {
    UNLESS_SYSTEM(expm1);
    V T bounded = __min(EXPONENT_LIMIT, __max(K(-40.0), x));
    V T rounded = __round_exponent(bounded);
    V T small = __small_expm1(__exponent_rest(bounded, rounded));
    // 2^k * (small + 1 - 2^-k), where the last term stops mattering long before it would underflow.
    V T inverse = __scale((V T)K(1.0), __max(K(2.0) * EXPONENT_ROUNDER - rounded, EXPONENT_ROUNDER - BITS));
    return __copysign(__scale(small + (K(1.0) - inverse), rounded), x);
}

// Whether `x` is anything but a positive normal number.
#define IS_IRREGULAR(x) \
    ((V SIGNED)(__to_bits(x) + __to_bits(LEAST_NORMAL)) < (uniform SIGNED)__to_bits(K(2.0) * LEAST_NORMAL))

// Splits `x` into a significand in [sqrt(1/2), sqrt(2)) and an exponent. Where the logarithm is infinite or a NaN,
// so is the exponent.
static inline V T __split(V T x, V T *uniform exponent) {
    V T normal = x;
    V T offset = ROUNDER + BIAS;
    if (ANY(IS_IRREGULAR(x))) {
        V bool subnormal = x < LEAST_NORMAL;
        normal = __select(subnormal, x * POWER_OF_TWO(BITS), x);
        V T positive = __select(subnormal, offset + BITS, __select(x < INFINITE, offset, -x));
        offset = __select(x == ZERO, INFINITE, __select(x < ZERO, NOT_A_NUMBER, positive));
    }
    V UNSIGNED bits = __to_bits(normal) + (__to_bits(K(1.0)) - __to_bits(SQRT_HALF));
    V T biased = __from_bits(bits >> FRACTION_BITS | __to_bits(ROUNDER));
    unmasked { *exponent = biased - offset; }
    return __from_bits((bits & (ALL_ONES >> (BITS - FRACTION_BITS))) + __to_bits(SQRT_HALF));
}

static inline V T log(V T x) {
    UNLESS_SYSTEM(log);
    V T exponent;
    V T f = __split(x, &exponent) - K(1.0);
#if BITS == 32
    return exponent * LN2 + (f + (f * f) * __log1p_series(f));
#else
    // log(1 + f) is 2 * atanh(s), and 2 * s is f - s * f.
    V T s = f / (K(2.0) + f);
    V T square = s * s;
    return exponent * LN2 + (f - s * (f - square * __atanh_series(square)));
#endif
}

static inline V T log1p(V T x) {
    UNLESS_SYSTEM(log1p);
    V T sum = K(1.0) + x;
    V T lost = (x - (sum - K(1.0))) / sum;
    return __copysign(log(sum) + __select(__abs(lost) < K(1.0), lost, ZERO), x);
}

// `a` to the power `y`, for `a` that is not negative. The exponent magnifies the error of the logarithm, which
// therefore needs more precision than T has.
#if BITS == 32
static inline V double __wide_log2(V T fraction, V T exponent) {
    V double f = (V double)fraction;
    V double s = f / (f + 2.0d);
    return (V double)exponent + s * __log2_series(s * s);
}

static inline V T __positive_power(V T a, V T y) {
    if (FAST)
        return exp(y * log(a));
    V T exponent;
    V T significand = __split(a, &exponent);
    V double product = (V double)y * __wide_log2(significand - 1.0f, exponent);
    V double bounded = BOUNDED(product, 240.0d);
    V double whole = (bounded + 0x1.8p52d) - 0x1.8p52d;
    V T rest = (V T)(bounded - whole);
    return __scale(1.0f + rest * __exp2_series(rest), (V T)whole + EXPONENT_ROUNDER);
}
#else
// Adds `term` to the unevaluated sum `high + low`, whose magnitude is 0 or at least that of `term`.
#define ACCUMULATE(term)                    \
    {                                       \
        V T sum = high + (term);            \
        low += (term) - (sum - high);       \
        high = sum;                         \
    }

static inline V T __positive_power(V T a, V T y) {
    V T exponent;
    V T f = __split(a, &exponent) - 1.0d;
    V T divisor = 2.0d + f;
    V T s = f / divisor;
    V T undone = s * divisor;
    V T s_low = ((f - undone) - __product_error(s, divisor, undone) - s * (f - (divisor - 2.0d))) / divisor;
    V T square = s * s;
    V T cube = square * s;
    V T cube_low = __product_error(square, s, cube) + __product_error(s, s, square) * s;
    V T third = cube * TWO_THIRDS_0;
    V T third_low = __product_error(cube, (V T)TWO_THIRDS_0, third) + cube * TWO_THIRDS_1 + cube_low * TWO_THIRDS_0;

    V T high = exponent * SHORT_LN2_0;
    V T low = third_low + 2.0d * s_low * (1.0d + square + square * square);
    V T rough = high + 2.0d * s;
    V T tail = cube * square * __atanh_tail_series(square);
    ACCUMULATE(2.0d * s)
    ACCUMULATE(third)
    ACCUMULATE(exponent * SHORT_LN2_1 + tail)

    // The sums are NaN where the logarithm is infinite.
    V T product = y * high;
    V bool in_range = __abs(product) < EXPONENT_LIMIT;
    V T bounded = __select(in_range, product, BOUNDED(y * rough, EXPONENT_LIMIT));
    V T correction = __select(in_range, __product_error(y, high, product) + y * low, ZERO);
    V T rounded = __round_exponent(bounded);
    return __scale(1.0d + __small_expm1(__exponent_rest(bounded, rounded) + correction), rounded);
}
#endif

// C's rules for a negative base, and for the products of 0 and infinity that leave `magnitude` a NaN.
static noinline V T __irregular_power(V T x, V T y, V T magnitude) {
    V bool whole = __trunc(y) == y;
    V bool odd = and(whole, __trunc(K(0.5) * y) != K(0.5) * y);
    V bool one = or(y == ZERO, or(x == K(1.0), and(x == K(-1.0), whole)));
    V T result = __copysign(__select(one, K(1.0), magnitude), __select(odd, x, ZERO));
    return __select(and(!whole, and(x < ZERO, x > -INFINITE)), NOT_A_NUMBER, result);
}

static inline V T __any_power(V T x, V T y) {
    V T result = __positive_power(__abs(x), y);
    if (ANY(or(IS_NEGATIVE(x), !(result == result))))
        result = __irregular_power(x, y, result);
    return result;
}

#if BITS == 32
static noinline V T __rare_power(V T x, V T y) { return __any_power(x, y); }

// Up to this exponent, a logarithm as precise as a float will do.
#define SMALL_EXPONENT 2.5f

// In float alone. `y * log2(x)` is never rounded: its whole part is taken off first, piece by piece.
static inline V T __float_power(V T x, V T y, uniform bool is_small) {
    V UNSIGNED bits = __to_bits(x) + (__to_bits(1.0f) - __to_bits(SQRT_HALF));
    V T k = (V T)((V int)(bits >> FRACTION_BITS) - BIAS);
    V T f = __from_bits((bits & (ALL_ONES >> (BITS - FRACTION_BITS))) + __to_bits(SQRT_HALF)) - 1.0f;
    V T total, rounded, rest;
    if (is_small) {
        V T logarithm = f + (f * f) * __log1p_series(f), factor = y * LOG2_E;
        total = y * k + factor * logarithm;
        rounded = total + ROUNDER;
        V T whole = rounded - ROUNDER, y_high = __upper_half(y);
        rest = (__have_fma ? __fma(y, k, -whole) : (y_high * k - whole) + (y - y_high) * k) + factor * logarithm;
    } else if (!__have_fma) {
        // As below, from halves that multiply exactly.
        V T s = f / (2.0f + f), square = s * s, s_high = __upper_half(s), f_high = __upper_half(f);
        V T s_low = (((f - 2.0f * s_high) - s_high * f_high) - s_high * (f - f_high)) * (0.5f - 0.5f * s);
        V T first = s_high * SHORT_TWICE_LOG2_E_0, tail = (square * s) * __log2_tail_series(square);
        V T rounding = s_high * SHORT_TWICE_LOG2_E_1 + s_low * TWICE_LOG2_E_0;
        V T lost = rounding + ((s_high - s) + s_low) * (square * TWICE_LOG2_E_0);
        V T high = __upper_half((k + first) + tail), y_high = __upper_half(y);
        V T low = (((k - high) + first) + tail) + lost;
        V T large = y_high * high, small = (y - y_high) * high + y * low;
        total = large + small;
        rounded = total + ROUNDER;
        rest = (large - (rounded - ROUNDER)) + small;
    } else {
        // log2(1 + f) is 2 log2(e) atanh(s). `high` has its first term, and `low` the others and what was rounded off.
        V T s = f / (2.0f + f), square = s * s;
        V T lost = __fma(-s, f, __fma((V T)-2.0f, s, f)) * (LOG2_E + LOG2_E * (square - s));
        V T high = __fma(s, (V T)TWICE_LOG2_E_0, k);
        V T rounding = __fma(s, (V T)TWICE_LOG2_E_0, k - high) + (s * TWICE_LOG2_E_1 + lost);
        V T low = __fma(square * s, __log2_tail_series(square), rounding);
        total = y * high + y * low;
        rounded = total + ROUNDER;
        rest = __fma(y, low, __fma(y, high, ROUNDER - rounded));
    }
    V T result = __from_bits(__to_bits(1.0f + rest * __exp2_series(rest)) + (__to_bits(rounded) << FRACTION_BITS));
    V bool is_special = or(IS_IRREGULAR(x), !(__abs(total) < 125.0f));
    // A result of 0 is common enough, in highlights and in black pixels, that its path is inline too.
    if (ANY(is_special)) {
        V bool vanishes = __select(IS_IRREGULAR(x), and(__to_bits(x) == 0u, y > ZERO), total < -151.0f);
        V bool is_rare = and(is_special, !vanishes);
        result = __select(vanishes, ZERO, result);
        if (__rarely(ANY(is_rare)))
            result = __select(is_rare, __rare_power(x, y), result);
    }
    return result;
}
#endif

#define IS_ALWAYS(condition) (__is_constant(y) && !ANY(!(condition)))

static inline V T pow(V T x, V T y) {
    UNLESS_SYSTEM2(pow, x, y);
    if (IS_ALWAYS(and(y == __trunc(y), and(y >= K(1.0), y <= K(5.0))))) {
        V T square = x * x;
        V T even = __select(y < K(2.0), K(1.0), __select(y < K(4.0), square, square * square));
        return __select(or(y == K(2.0), y == K(4.0)), even, even * x);
    }
    if (IS_ALWAYS(y == K(0.5)))
        return __select(x == -INFINITE, INFINITE, __abs(__sqrt(x)));
#if BITS == 32
    if (!FAST && IS_ALWAYS(__abs(y) <= SMALL_EXPONENT))
        return __float_power(x, y, true);
    if (!FAST)
        return __float_power(x, y, false);
#endif
    return __any_power(x, y);
}
