// Operations across the lanes of the gang: votes, permutations, reductions and scans.

static inline uniform uint64 lanemask() { return __mask_bits(__mask); }
static inline uniform bool any(bool value) { return __any(__select(__mask, value, false)); }
static inline uniform bool all(bool value) { return !__any(__select(__mask, !value, false)); }
static inline uniform bool none(bool value) { return !__any(__select(__mask, value, false)); }
static inline uniform uint64 packmask(bool value) { return __mask_bits(__select(__mask, value, false)); }
static inline uniform int popcnt(bool value) {
    return (uniform int)__ctpop(__mask_bits(__select(__mask, value, false)));
}

static inline uniform T extract(T value, uniform int lane) { return __extract(value, lane); }
static inline T insert(T value, uniform int lane, uniform T element) { return __insert(value, lane, element); }

// For pointers, which ispc lacks.
#define OF_POINTERS template <typename P> static inline
OF_POINTERS P *uniform extract(P *varying value, uniform int lane) { return __extract(value, lane); }
OF_POINTERS P *varying insert(P *varying value, uniform int lane, P *uniform element) {
    return __insert(value, lane, element);
}
OF_POINTERS P *varying broadcast(P *varying value, uniform int lane) { return __extract(value, lane); }
OF_POINTERS P *varying rotate(P *varying value, uniform int offset) {
    return (P * varying) rotate((uintptr_t)value, offset);
}
OF_POINTERS P *varying shuffle(P *varying value, int source) { return (P * varying) shuffle((uintptr_t)value, source); }
OF_POINTERS P *varying shuffle(P *varying low, P *varying high, int source) {
    return (P * varying) shuffle((uintptr_t)low, (uintptr_t)high, source);
}

#if IS_NUMBER
static inline T broadcast(T value, uniform int lane) { return __extract(value, lane); }
static inline T rotate(T value, uniform int offset) {
    return __permute(value, programIndex + (offset & (programCount - 1)));
}
static inline T shift(T value, uniform int offset) {
    uint32 source = (uint32)programIndex + (uniform uint32)offset;
    return __select(source < (uniform uint32)programCount, __permute(value, (int)source), ZERO);
}
static inline T shuffle(T value, int source) { return __permute(value, source); }
static inline T shuffle(T low, T high, int source) {
    return __select((source & programCount) == 0, __permute(low, source), __permute(high, source));
}

static inline uniform T reduce_add(T value) { return __reduce_add(__select(__mask, value, ZERO)); }
static inline uniform T reduce_min(T value) { return __reduce_min(__select(__mask, value, GREATEST)); }
static inline uniform T reduce_max(T value) { return __reduce_max(__select(__mask, value, LEAST)); }

static inline uniform bool reduce_equal(T value, uniform T *uniform common) {
    uniform uint64 lanes = __mask_bits(__mask);
    uniform T first = __extract(value, LANE);
    if (lanes == 0 || any(!(value == first)))
        return false;
    *common = first;
    return true;
}
static inline uniform bool reduce_equal(T value) {
    uniform T common;
    return reduce_equal(value, &common);
}

// Each lane takes the value of the lane `distance` before it.
static inline T __from_earlier(T value, uniform int distance, uniform T identity) {
    return __select(programIndex >= distance, __permute(value, programIndex - distance), identity);
}

// A scan by doubling. The partial results pass through inactive lanes too, so each step declares a new variable.
#define SCAN_STEP(operation, identity, value, distance) \
    (programCount > distance ? operation(value, __from_earlier(value, distance, identity)) : value)
#define SCAN(name, operation, identity)                                                 \
    static inline T name(T value) {                                                     \
        T by1 = __from_earlier(__select(__mask, value, identity), 1, identity);         \
        T by2 = SCAN_STEP(operation, identity, by1, 1);                                 \
        T by4 = SCAN_STEP(operation, identity, by2, 2);                                 \
        T by8 = SCAN_STEP(operation, identity, by4, 4);                                 \
        T by16 = SCAN_STEP(operation, identity, by8, 8);                                \
        T by32 = SCAN_STEP(operation, identity, by16, 16);                              \
        return SCAN_STEP(operation, identity, by32, 32);                                \
    }

#if IS_INTEGER
#define ADD(a, b) ((T)((UNSIGNED)(a) + (UNSIGNED)(b)))
#define AND(a, b) ((a) & (b))
#define OR(a, b) ((a) | (b))

SCAN(exclusive_scan_add, ADD, ZERO)
SCAN(exclusive_scan_and, AND, (uniform T)ALL_ONES)
SCAN(exclusive_scan_or, OR, ZERO)
#else
// In the order of the lanes, so that it rounds as a serial loop does.
static inline T exclusive_scan_add(T value) {
    T terms = __select(__mask, value, ZERO);
    unmasked {
        T sums = ZERO;
        uniform T sum = ZERO;
#pragma unroll
        for (uniform int lane = 1; lane < programCount; lane++) {
            sum += __extract(terms, lane - 1);
            sums = __insert(sums, lane, sum);
        }
        return sums;
    }
}
#endif
#endif
