// The standard library. The build step expands this file once for each element type and variability, and keeps one
// copy of every distinct declaration. So a function written over `V T` stands for all its overloads, and a function
// that mentions neither needs no guard. Order does not matter: declarations are found by name.
//
// The build step defines:
//   V, IS_VARYING     the variability
//   T, BITS           the element type and its size
//   IS_INTEGER, IS_UNSIGNED, IS_FLOAT      all 0 for `bool`

#define PASTE_EXPANDED(a, b) a##b
#define PASTE(a, b) PASTE_EXPANDED(a, b)

// The integers of T's size.
#define SIGNED PASTE(int, BITS)
#define UNSIGNED PASTE(uint, BITS)

#define IS_NUMBER (IS_INTEGER || IS_FLOAT)
#define ZERO ((uniform T)0)
#define ALL_ONES (~(uniform UNSIGNED)0)
#define SIGN_BIT ((uniform UNSIGNED)(1ull << (BITS - 1)))

#if IS_FLOAT
#if BITS == 16
#define FRACTION_BITS 10
#elif BITS == 32
#define FRACTION_BITS 23
#else
#define FRACTION_BITS 52
#endif
#define BIAS ((1 << (BITS - FRACTION_BITS - 2)) - 1)
#define POWER_OF_TWO(n) __from_bits((uniform UNSIGNED)((uniform uint64)(BIAS + (n)) << FRACTION_BITS))
#define GREATEST POWER_OF_TWO(BIAS + 1)
#define LEAST (-GREATEST)
#elif IS_UNSIGNED
#define GREATEST ALL_ONES
#define LEAST ZERO
#else
#define GREATEST ((uniform T)~SIGN_BIT)
#define LEAST ((uniform T)SIGN_BIT)
#endif

// Runs the next statement once for each active lane where the condition holds, without changing the mask.
#define FOR_LANES(condition)                                                                    \
    for (uniform uint64 lanes = __mask_bits(__select(__mask, condition, false)); lanes != 0; lanes &= lanes - 1)
#define LANE ((uniform int)__cttz(lanes))
#define LANE_ADDRESS(pointer) __extract((varying uint64)(pointer), LANE)

// Whether the condition, of variability V, holds in an active lane.
#if IS_VARYING
#define ANY(condition) __any(__select(__mask, condition, false))
#else
#define ANY(condition) (condition)
#endif

#include "basic.ispc"
#include "conversions.ispc"
#include "integer.ispc"
#include "lanes.ispc"
#include "atomics.ispc" // Uses the macros of lanes.ispc.
#include "math/math.ispc"
#include "memory.ispc"
#include "random.ispc"
#include "system.ispc"
