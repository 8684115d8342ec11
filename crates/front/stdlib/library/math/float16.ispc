// The `float16` functions, computed in `float`.

#define IN_FLOAT(name) static inline V float16 name(V float16 x) { return (V float16)name((V float)x); }
IN_FLOAT(round) IN_FLOAT(floor) IN_FLOAT(ceil) IN_FLOAT(trunc)
IN_FLOAT(rcp) IN_FLOAT(sqrt) IN_FLOAT(rsqrt)
IN_FLOAT(sin) IN_FLOAT(cos) IN_FLOAT(tan) IN_FLOAT(asin) IN_FLOAT(acos) IN_FLOAT(atan)
IN_FLOAT(sinh) IN_FLOAT(cosh) IN_FLOAT(tanh)
IN_FLOAT(exp) IN_FLOAT(expm1) IN_FLOAT(log) IN_FLOAT(log1p) IN_FLOAT(erf) IN_FLOAT(erfc)

#define BOTH_IN_FLOAT(name) \
    static inline V float16 name(V float16 x, V float16 y) { return (V float16)name((V float)x, (V float)y); }
BOTH_IN_FLOAT(fmod) BOTH_IN_FLOAT(atan2) BOTH_IN_FLOAT(pow)

static inline V float16 ldexp(V float16 x, V int n) { return (V float16)ldexp((V float)x, n); }
static inline V float16 frexp(V float16 x, V int *uniform exponent) { return (V float16)frexp((V float)x, exponent); }
static inline void sincos(V float16 x, V float16 *uniform sine, V float16 *uniform cosine) {
    *sine = sin(x);
    *cosine = cos(x);
}
