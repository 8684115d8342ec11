// Moving data: blocks, prefetches, packed and streaming access, and changes of layout.

#define BLOCK_COPY(name, primitive, Count)                                                                    \
    static inline void name(void *uniform to, const void *uniform from, uniform Count count) {                \
        primitive(to, (void *uniform)from, (uniform int64)count);                                             \
    }                                                                                                         \
    static inline void name(void *varying to, const void *varying from, Count count) {                        \
        FOR_LANES(true) {                                                                                     \
            name((void *uniform)LANE_ADDRESS(to), (void *uniform)LANE_ADDRESS(from), __extract(count, LANE)); \
        }                                                                                                     \
    }
BLOCK_COPY(memcpy, __memcpy, int32)
BLOCK_COPY(memcpy64, __memcpy, int64)
BLOCK_COPY(memmove, __memmove, int32)
BLOCK_COPY(memmove64, __memmove, int64)

#define BLOCK_FILL(name, Count)                                                                   \
    static inline void name(void *uniform to, uniform int8 byte, uniform Count count) {           \
        __memset(to, (uniform int)byte, (uniform int64)count);                                    \
    }                                                                                             \
    static inline void name(void *varying to, int8 byte, Count count) {                           \
        FOR_LANES(true) {                                                                         \
            name((void *uniform)LANE_ADDRESS(to), __extract(byte, LANE), __extract(count, LANE)); \
        }                                                                                         \
    }
BLOCK_FILL(memset, int32)
BLOCK_FILL(memset64, int64)

#define PREFETCH(name, write, locality)                                                                      \
    static inline void name(const void *uniform address) { __prefetch((void *uniform)address, write, locality); } \
    static inline void name(const void *varying address) {                                                   \
        FOR_LANES(true) { __prefetch((void *uniform)LANE_ADDRESS(address), write, locality); }               \
    }
// The size matters only to a GPU.
#define PREFETCH_FOR_READING(name, locality) \
    PREFETCH(name, 0, locality)              \
    static inline void name(const void *V address, uniform int8 size) { name(address); }
PREFETCH_FOR_READING(prefetch_l1, 3)
PREFETCH_FOR_READING(prefetch_l2, 2)
PREFETCH_FOR_READING(prefetch_l3, 1)
PREFETCH_FOR_READING(prefetch_nt, 0)
PREFETCH(prefetchw_l1, 1, 3)
PREFETCH(prefetchw_l2, 1, 2)
PREFETCH(prefetchw_l3, 1, 1)

#if IS_NUMBER
static inline uniform int packed_load_active(const uniform T *uniform from, varying T *uniform value) {
    uniform int count = (uniform int)__ctpop(__mask_bits(__mask));
    if (count == programCount)
        *value = from[programIndex];
    else
        *value = from[exclusive_scan_add((varying int)1)];
    return count;
}

static inline uniform int packed_store_active(uniform T *uniform to, T value) {
    uniform int count = (uniform int)__ctpop(__mask_bits(__mask));
    T packed = __compress(value, __mask);
    unmasked {
        if (programIndex < count)
            to[programIndex] = packed;
    }
    return count;
}
static inline uniform int packed_store_active(bool is_stored, uniform T *uniform to, T value) {
    uniform int count = 0;
    if (is_stored)
        count = packed_store_active(to, value);
    return count;
}
static inline uniform int packed_store_active2(uniform T *uniform to, T value) {
    return packed_store_active(to, value);
}

// The instructions fault on an address that is not aligned, so such an access is an ordinary one.
#define CAN_STREAM(pointer) \
    ((uniform uintptr_t)(pointer) % __min((uniform uintptr_t)sizeof(varying T), (uniform uintptr_t)32) == 0)
static inline void streaming_store(uniform T *uniform to, uniform T value) { __streaming_store(to, value); }
static inline void streaming_store(uniform T *uniform to, T value) {
    if (CAN_STREAM(to))
        __streaming_store((varying T * uniform) to, value);
    else
        unmasked { to[programIndex] = value; }
}
static inline T streaming_load(const uniform T *uniform from) {
    T value;
    unmasked { value = CAN_STREAM(from) ? __streaming_load((varying T * uniform) from) : from[programIndex]; }
    return value;
}
// Processors have no streaming load of one element, and LLVM 22 crashes on that of a `float16`.
static inline uniform T streaming_load_uniform(const uniform T *uniform from) { return *from; }
#endif

// Layout changes move whole vectors and ignore the mask. Every index below is a constant, so each is a shuffle.
#if IS_NUMBER && BITS >= 32 && !IS_UNSIGNED
#define ROW(n) array[n * programCount + programIndex]
#define PICK2(which, lane, a, b) __select(which == 0, __permute(a, lane), __permute(b, lane))
#define PICK3(which, lane, a, b, c) __select(which == 2, __permute(c, lane), PICK2(which, lane, a, b))
#define PICK4(which, lane, a, b, c, d) __select(which < 2, PICK2(which, lane, a, b), PICK2(which - 2, lane, c, d))
#define MEMBER(count, n, ...) \
    PICK##count((count * programIndex + n) / programCount, count * programIndex + n, __VA_ARGS__)
#define INTERLEAVED(count, n, ...) \
    PICK##count((n * programCount + programIndex) % count, (n * programCount + programIndex) / count, __VA_ARGS__)

static inline void aos_to_soa2(const uniform T *uniform array, varying T *uniform x, varying T *uniform y) {
    unmasked {
        T a = ROW(0), b = ROW(1);
        *x = MEMBER(2, 0, a, b);
        *y = MEMBER(2, 1, a, b);
    }
}
static inline void aos_to_soa3(const uniform T *uniform array, varying T *uniform x, varying T *uniform y,
                               varying T *uniform z) {
    unmasked {
        T a = ROW(0), b = ROW(1), c = ROW(2);
        *x = MEMBER(3, 0, a, b, c);
        *y = MEMBER(3, 1, a, b, c);
        *z = MEMBER(3, 2, a, b, c);
    }
}
static inline void aos_to_soa4(const uniform T *uniform array, varying T *uniform x, varying T *uniform y,
                               varying T *uniform z, varying T *uniform w) {
    unmasked {
        T a = ROW(0), b = ROW(1), c = ROW(2), d = ROW(3);
        *x = MEMBER(4, 0, a, b, c, d);
        *y = MEMBER(4, 1, a, b, c, d);
        *z = MEMBER(4, 2, a, b, c, d);
        *w = MEMBER(4, 3, a, b, c, d);
    }
}

static inline void soa_to_aos2(T x, T y, uniform T *uniform array) {
    unmasked {
        ROW(0) = INTERLEAVED(2, 0, x, y);
        ROW(1) = INTERLEAVED(2, 1, x, y);
    }
}
static inline void soa_to_aos3(T x, T y, T z, uniform T *uniform array) {
    unmasked {
        ROW(0) = INTERLEAVED(3, 0, x, y, z);
        ROW(1) = INTERLEAVED(3, 1, x, y, z);
        ROW(2) = INTERLEAVED(3, 2, x, y, z);
    }
}
static inline void soa_to_aos4(T x, T y, T z, T w, uniform T *uniform array) {
    unmasked {
        ROW(0) = INTERLEAVED(4, 0, x, y, z, w);
        ROW(1) = INTERLEAVED(4, 1, x, y, z, w);
        ROW(2) = INTERLEAVED(4, 2, x, y, z, w);
        ROW(3) = INTERLEAVED(4, 3, x, y, z, w);
    }
}
#endif
