// Random numbers. The generator is L'Ecuyer's LFSR113, seeded so that programs see the sequences that ispc gives them.

struct RNGState {
    uint32 z1, z2, z3, z4;
};

static inline void seed_rng(V RNGState *uniform state, V uint32 seed) {
    V uint32 swapped = (seed << 16) | (seed >> 16);
    state->z1 = seed;
    state->z2 = seed ^ 0xbeeff00du;
    state->z3 = swapped;
    state->z4 = ((swapped & 0x00ff00ffu) << 8) | ((swapped >> 8) & 0x00ff00ffu);
}

#define TAUSWORTHE(z, degree, tap, step) \
    (((z & (~0u << (32 - degree))) << step) ^ (((z << tap) ^ z) >> (degree - step)))

static inline V uint32 random(V RNGState *uniform state) {
    V uint32 z1 = state->z1, z2 = state->z2, z3 = state->z3, z4 = state->z4;
    z1 = TAUSWORTHE(z1, 31, 6, 18);
    z2 = TAUSWORTHE(z2, 29, 2, 2);
    z3 = TAUSWORTHE(z3, 28, 13, 7);
    z4 = TAUSWORTHE(z4, 25, 3, 13);
    state->z1 = z1;
    state->z2 = z2;
    state->z3 = z3;
    state->z4 = z4;
    return z1 ^ z2 ^ z3 ^ z4;
}

// A number in [0, 1) from the low 23 bits.
static inline V float __unit_float(V uint32 bits) { return __from_bits((bits & 0x7fffffu) | 0x3f800000u) - 1.0f; }

static inline V float frandom(V RNGState *uniform state) { return __unit_float(random(state)); }

#if IS_INTEGER && !IS_UNSIGNED && BITS >= 16 || IS_FLOAT && BITS == 32
static inline uniform bool rdrand(uniform T *uniform result) {
    if (__have_rdrand) {
        uniform int64 low = __rdrand();
        uniform int64 high = BITS == 64 ? __rdrand() : 0ll;
        if ((low | high) >= 0) {
#if IS_FLOAT
            *result = __unit_float((uniform uint32)low);
#else
            *result = (uniform T)((uniform uint64)high << 32 | (uniform uint64)low);
#endif
            return true;
        }
    }
    return false;
}

static inline bool rdrand(uniform T *varying result) {
    int succeeded = 0;
    FOR_LANES(true) {
        succeeded = __insert(succeeded, LANE, (uniform int)rdrand((uniform T * uniform) LANE_ADDRESS(result)));
    }
    return succeeded != 0;
}

static inline bool rdrand(varying T *uniform result) { return rdrand((uniform T * uniform) result + programIndex); }
#endif
