// Selection, comparison, and the bits of values.

static inline V bool and(V bool a, V bool b) { return __select(a, b, false); }
static inline V bool or(V bool a, V bool b) { return __select(a, true, b); }
static inline V int sign_extend(V bool value) { return __select(value, -1, 0); }

#if IS_NUMBER
static inline V T select(V bool condition, V T a, V T b) { return __select(condition, a, b); }
static inline V T select(uniform bool condition, V T a, V T b) { return __select(condition, a, b); }
static inline V T min(V T a, V T b) { return __min(a, b); }
static inline V T max(V T a, V T b) { return __max(a, b); }
static inline V T clamp(V T value, V T low, V T high) { return __min(__max(value, low), high); }
#endif

#if IS_NUMBER && !IS_UNSIGNED
static inline V T abs(V T value) { return __abs(value); }
#endif

#if IS_FLOAT
static inline V UNSIGNED intbits(V T x) { return __to_bits(x); }
static inline V UNSIGNED signbits(V T x) { return __to_bits(x) & SIGN_BIT; }
static inline V T PASTE(T, bits)(V UNSIGNED bits) { return __from_bits(bits); }
#if BITS < 64
static inline V T PASTE(T, bits)(V SIGNED bits) { return __from_bits((V UNSIGNED)bits); }
#endif

// These test bits, so that they hold under fast math too.
static inline V bool isnan(V T x) { return (V SIGNED)__to_bits(__abs(x)) > (uniform SIGNED)__to_bits(GREATEST); }
static inline V bool isinf(V T x) { return __to_bits(__abs(x)) == __to_bits(GREATEST); }
static inline V bool isfinite(V T x) { return (V SIGNED)__to_bits(__abs(x)) < (uniform SIGNED)__to_bits(GREATEST); }
#endif
