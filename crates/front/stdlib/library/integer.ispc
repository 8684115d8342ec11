// Bit counts, averages, saturating arithmetic and packed dot products.

#if IS_INTEGER && BITS >= 32
static inline V T count_leading_zeros(V T value) { return __ctlz(value); }
static inline V T count_trailing_zeros(V T value) { return __cttz(value); }
static inline V int popcnt(V T value) { return (V int)__ctpop(value); }
#endif

#if IS_INTEGER && IS_VARYING && BITS <= 16
static inline T avg_up(T a, T b) { return (T)(((int)a + (int)b + 1) / 2); }
static inline T avg_down(T a, T b) { return (T)(((int)a + (int)b) / 2); }
#endif

#if IS_INTEGER
static inline V T saturating_add(V T a, V T b) { return __add_sat(a, b); }
static inline V T saturating_sub(V T a, V T b) { return __sub_sat(a, b); }

static inline V T saturating_div(V T a, V T b) {
#if IS_UNSIGNED
    return a / b;
#else
    V bool overflows = and(a == LEAST, b == (uniform T)-1);
    return __select(overflows, GREATEST, a / __select(overflows, (uniform T)1, b));
#endif
}

static inline V T saturating_mul(V T a, V T b) {
#if BITS < 64
#if BITS < 32 && IS_UNSIGNED
#define WIDE uint32
#elif BITS < 32
#define WIDE int32
#elif IS_UNSIGNED
#define WIDE uint64
#else
#define WIDE int64
#endif
    return (V T)__min(__max((V WIDE)a * (V WIDE)b, (uniform WIDE)LEAST), (uniform WIDE)GREATEST);
#undef WIDE
#elif IS_UNSIGNED
    // The product fits only if the smaller factor has 32 bits.
    V uint64 small = __min(a, b);
    V uint64 large = __max(a, b);
    V uint64 upper = small * (large >> 32) + ((small * (large & 0xffffffffull)) >> 32);
    return __select(((small | upper) >> 32) != 0, GREATEST, a * b);
#else
    V uint64 magnitude = saturating_mul((V uint64)__abs(a), (V uint64)__abs(b));
    return (V T)__select((a ^ b) < 0, -__min(magnitude, SIGN_BIT), __min(magnitude, ~SIGN_BIT));
#endif
}
#endif

// Field `n` of a packed word, counted from the top.
#define FIELD_u(word, bits, n) ((int)(((word) << (bits * n)) >> (32 - bits)))
#define FIELD_i(word, bits, n) ((int)((word) << (bits * n)) >> (32 - bits))

#define DOT4(A, B, Sum)                                                                          \
    static inline Sum dot4add_##A##8##B##8packed(uint32 a, uint32 b, Sum sum) {                  \
        int low = FIELD_##A(a, 8, 2) * FIELD_##B(b, 8, 2) + FIELD_##A(a, 8, 3) * FIELD_##B(b, 8, 3);  \
        int high = FIELD_##A(a, 8, 0) * FIELD_##B(b, 8, 0) + FIELD_##A(a, 8, 1) * FIELD_##B(b, 8, 1); \
        return (Sum)((uint32)sum + (uint32)(low + high));                                        \
    }                                                                                            \
    static inline Sum dot4add_##A##8##B##8packed_sat(uint32 a, uint32 b, Sum sum) {              \
        return __add_sat(sum, dot4add_##A##8##B##8packed(a, b, (Sum)0));                         \
    }
DOT4(u, i, int32)
DOT4(u, u, uint32)
DOT4(i, i, int32)

#define DOT2(A, B, Sum, least, greatest)                                                         \
    static inline Sum dot2add_##A##16##B##16packed(uint32 a, uint32 b, Sum sum) {                \
        uint32 high = (uint32)FIELD_##A(a, 16, 0) * (uint32)FIELD_##B(b, 16, 0);                 \
        return (Sum)((uint32)sum + high + (uint32)FIELD_##A(a, 16, 1) * (uint32)FIELD_##B(b, 16, 1)); \
    }                                                                                            \
    static inline Sum dot2add_##A##16##B##16packed_sat(uint32 a, uint32 b, Sum sum) {            \
        int64 high = (int64)FIELD_##A(a, 16, 0) * (int64)FIELD_##B(b, 16, 0);                    \
        int64 low = (int64)FIELD_##A(a, 16, 1) * (int64)FIELD_##B(b, 16, 1);                     \
        return (Sum)__min(__max((int64)sum + high + low, least), greatest);                      \
    }
DOT2(u, i, int32, -0x80000000ll, 0x7fffffffll)
DOT2(u, u, uint32, 0ll, 0xffffffffll)
DOT2(i, i, int32, -0x80000000ll, 0x7fffffffll)
