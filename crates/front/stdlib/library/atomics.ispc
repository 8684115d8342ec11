// Atomic operations. Each is defined for one uniform value; the varying forms apply that to one lane after another.

#define ATOMIC_PER_LANE(name, Pointer, place)                                  \
    static inline T name(uniform T *Pointer pointer, T value) {                \
        T old = ZERO;                                                          \
        FOR_LANES(true) {                                                      \
            old = __insert(old, LANE, name(place, __extract(value, LANE)));    \
        }                                                                      \
        return old;                                                            \
    }
#define ATOMIC_ON_ONE_PLACE(name) ATOMIC_PER_LANE(name, uniform, pointer)
#define ATOMIC_ON_MANY_PLACES(name) ATOMIC_PER_LANE(name, varying, (uniform T * uniform) LANE_ADDRESS(pointer))

// Declares all but the global form with a uniform pointer and a varying value.
#define ATOMIC(name, primitive, updated)                                                              \
    static inline uniform T atomic_##name##_global(uniform T *uniform pointer, uniform T value) {     \
        return primitive(pointer, value);                                                             \
    }                                                                                                 \
    static inline uniform T atomic_##name##_local(uniform T *uniform pointer, uniform T value) {      \
        uniform T old = *pointer;                                                                     \
        *pointer = updated;                                                                           \
        return old;                                                                                   \
    }                                                                                                 \
    ATOMIC_ON_ONE_PLACE(atomic_##name##_local)                                                        \
    ATOMIC_ON_MANY_PLACES(atomic_##name##_local)                                                      \
    ATOMIC_ON_MANY_PLACES(atomic_##name##_global)

#define COMPARE_EXCHANGE_PER_LANE(name, Pointer, place)                                               \
    static inline T name(uniform T *Pointer pointer, T expected, T value) {                           \
        T old = ZERO;                                                                                 \
        FOR_LANES(true) {                                                                             \
            old = __insert(old, LANE, name(place, __extract(expected, LANE), __extract(value, LANE))); \
        }                                                                                             \
        return old;                                                                                   \
    }

#if IS_NUMBER && BITS >= 32
#if IS_INTEGER
ATOMIC(add, __atomic_add, (uniform T)((uniform UNSIGNED)old + (uniform UNSIGNED)value))
ATOMIC(subtract, __atomic_sub, (uniform T)((uniform UNSIGNED)old - (uniform UNSIGNED)value))
ATOMIC(and, __atomic_and, old & value)
ATOMIC(or, __atomic_or, old | value)
ATOMIC(xor, __atomic_xor, old ^ value)
ATOMIC_ON_ONE_PLACE(atomic_xor_global)

// One bus operation serves the gang, and a scan gives each lane what it would have seen.
static inline T atomic_add_global(uniform T *uniform pointer, T value) {
    uniform T old = __atomic_add(pointer, reduce_add(value));
    return (T)((uniform UNSIGNED)old + (UNSIGNED)exclusive_scan_add(value));
}
static inline T atomic_subtract_global(uniform T *uniform pointer, T value) {
    return atomic_add_global(pointer, (T)(-(UNSIGNED)value));
}
static inline T atomic_and_global(uniform T *uniform pointer, T value) {
    uniform T old = __atomic_and(pointer, __reduce_and(__select(__mask, value, (uniform T)ALL_ONES)));
    return old & exclusive_scan_and(value);
}
static inline T atomic_or_global(uniform T *uniform pointer, T value) {
    return __atomic_or(pointer, __reduce_or(__select(__mask, value, ZERO))) | exclusive_scan_or(value);
}
SCAN(__exclusive_scan_min, __min, GREATEST)
SCAN(__exclusive_scan_max, __max, LEAST)
static inline T atomic_min_global(uniform T *uniform pointer, T value) {
    return __min(__atomic_min(pointer, reduce_min(value)), __exclusive_scan_min(value));
}
static inline T atomic_max_global(uniform T *uniform pointer, T value) {
    return __max(__atomic_max(pointer, reduce_max(value)), __exclusive_scan_max(value));
}
#else
ATOMIC(add, __atomic_add, old + value)
ATOMIC(subtract, __atomic_sub, old - value)
ATOMIC_ON_ONE_PLACE(atomic_add_global)
ATOMIC_ON_ONE_PLACE(atomic_subtract_global)
ATOMIC_ON_ONE_PLACE(atomic_min_global)
ATOMIC_ON_ONE_PLACE(atomic_max_global)
#endif

ATOMIC(min, __atomic_min, __min(old, value))
ATOMIC(max, __atomic_max, __max(old, value))
ATOMIC(swap, __atomic_swap, value)
ATOMIC_ON_ONE_PLACE(atomic_swap_global)

static inline uniform T atomic_compare_exchange_global(uniform T *uniform pointer, uniform T expected,
                                                       uniform T value) {
    return __atomic_compare_exchange(pointer, expected, value);
}
static inline uniform T atomic_compare_exchange_local(uniform T *uniform pointer, uniform T expected,
                                                      uniform T value) {
    uniform T old = *pointer;
    if (old == expected)
        *pointer = value;
    return old;
}
COMPARE_EXCHANGE_PER_LANE(atomic_compare_exchange_global, uniform, pointer)
COMPARE_EXCHANGE_PER_LANE(atomic_compare_exchange_local, uniform, pointer)
COMPARE_EXCHANGE_PER_LANE(atomic_compare_exchange_global, varying, (uniform T * uniform) LANE_ADDRESS(pointer))
COMPARE_EXCHANGE_PER_LANE(atomic_compare_exchange_local, varying, (uniform T * uniform) LANE_ADDRESS(pointer))
#endif

// Pointers are exchanged as the integers of their size.
#define POINTER_ATOMICS(scope, Pointer)                                                                         \
    static inline void *V atomic_swap_##scope(void *uniform *Pointer pointer, void *V value) {                  \
        return (void *V)atomic_swap_##scope((uniform uintptr_t * Pointer) pointer, (V uintptr_t)value);         \
    }                                                                                                           \
    static inline void *V atomic_compare_exchange_##scope(void *uniform *Pointer pointer, void *V expected,     \
                                                          void *V value) {                                      \
        return (void *V)atomic_compare_exchange_##scope((uniform uintptr_t * Pointer) pointer,                  \
                                                        (V uintptr_t)expected, (V uintptr_t)value);             \
    }
POINTER_ATOMICS(global, uniform)
POINTER_ATOMICS(local, uniform)
POINTER_ATOMICS(global, V)
POINTER_ATOMICS(local, V)

static inline void memory_barrier() { __fence(); }
