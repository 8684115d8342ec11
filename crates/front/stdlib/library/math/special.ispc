// The hyperbolic functions, the cube root and the error function.

static inline V T sinh(V T x) {
    UNLESS_SYSTEM(sinh);
    V T a = __abs(x), square = x * x;
    V T half = __half_exp(a);
    return __copysign(__select(a < K(1.0), a + (a * square) * __sinh_series(square), half - K(0.25) / half), x);
}

static inline V T cosh(V T x) {
    UNLESS_SYSTEM(cosh);
    V T half = __half_exp(__abs(x));
    return half + K(0.25) / half;
}

static inline V T tanh(V T x) {
    UNLESS_SYSTEM(tanh);
    V T a = __abs(x), square = x * x;
    V T large = K(1.0) - K(1.0) / (__half_exp(a + a) + K(0.5));
    return __copysign(__select(a < K(0.625), a + (a * square) * __tanh_series(square), large), x);
}

static inline V T cbrt(V T x) {
    UNLESS_SYSTEM(cbrt);
    V T a = __abs(x);
    V T estimate = exp(log(a) * (K(1.0) / K(3.0)));
    V T refined = estimate - (estimate - a / (estimate * estimate)) * (K(1.0) / K(3.0));
    return __select(refined > ZERO, __copysign(refined, x), x);
}

// erfc(a) is exp(-a^2) * (1 + series) / (1 + 2a). The square and the quotient both carry their rounding errors.
static inline V T __positive_erfc(V T magnitude) {
    V T a = __min(BY_TYPE(10.25, 27.5), magnitude);
    V T series = __erfc_series((a - BY_TYPE(2.0, 4.0)) / (a + BY_TYPE(2.0, 4.0)));
    V T twice = a + a;
    V T inverse = K(1.0) / (K(1.0) + twice);
    V T quotient = inverse + inverse * series;
    V T undone = quotient * twice;
    V T residue = (K(1.0) - __max(undone, quotient)) - __min(undone, quotient) + series;
    V T correction = (residue - __product_error(quotient, twice, undone)) * inverse;

    V T square = a * a;
    V T rounded = __round_exponent(-square);
    V T small = __small_expm1(__exponent_rest(-square, rounded) - __product_error(a, a, square));
    return __scale(quotient + (quotient * small + (correction + correction * small)), rounded);
}

static inline V T erfc(V T x) {
    UNLESS_SYSTEM(erfc);
    V T tail = __positive_erfc(__abs(x));
    return __select(__abs(x) < K(0.25), K(1.0) - __small_erf(x), __select(x < ZERO, K(2.0) - tail, tail));
}

static inline V T __small_erf(V T x) { return x + x * __erf_series(x * x); }

static inline V T erf(V T x) {
    UNLESS_SYSTEM(erf);
    return __select(__abs(x) < K(1.0), __small_erf(x), __copysign(K(1.0) - __positive_erfc(__abs(x)), x));
}
