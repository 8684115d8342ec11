#include <stddef.h>
#include <stdint.h>
#include <type_traits>
#include <utility>

#if defined(__FAST_MATH__) || defined(_M_FP_FAST)
#error "this file needs exact floats: compile it without -ffast-math or /fp:fast"
#endif
#if defined(__FLT_EVAL_METHOD__) && __FLT_EVAL_METHOD__ == 2
#error "this file needs exact floats: on 32-bit x86, compile it with -msse2 -mfpmath=sse"
#endif
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "this file needs a little-endian processor"
#endif

// LANEWRIGHT_PLAIN_LOOPS turns off vector extensions and intrinsics, and LANEWRIGHT_STANDARD_CXX every extension.
#if (defined(__GNUC__) || defined(__clang__)) && !defined(LANEWRIGHT_STANDARD_CXX)
#define LW_GNU 1
#define LW_QUOTED(text) #text
#define LW_QUOTE(text) LW_QUOTED(text)
#define LW_EXTERN extern
#define LW_SYMBOL(name) __asm__(LW_QUOTE(__USER_LABEL_PREFIX__) name)
#define LW_WEAK __attribute__((weak))
#define LW_NOINLINE __attribute__((noinline))
#define LW_BUILTIN(name) __builtin_##name
#else
#include <atomic>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#define LW_EXTERN extern "C"
#define LW_SYMBOL(name)
#define LW_WEAK inline
#define LW_NOINLINE
#define LW_BUILTIN(name) ::name
#endif

#if defined(LW_GNU) && defined(__OPTIMIZE__)
#define LW_INLINE __attribute__((always_inline, unused)) static inline
#else
#define LW_INLINE [[maybe_unused]] static inline
#endif

#if defined(LW_GNU) && !defined(LANEWRIGHT_PLAIN_LOOPS)
#define LW_VECTORS 1
#if defined(__AVX512F__) && defined(__AVX512VL__) && defined(__AVX512BW__) && defined(__AVX512DQ__)
#define LW_AVX512 1
#endif
#ifdef __AVX2__
#define LW_AVX2 1
#include <immintrin.h>
#endif
#ifdef __SSE4_1__
#define LW_SSE4 1
#include <smmintrin.h>
#endif
#ifdef __SSE2__
#define LW_SSE2 1
#include <emmintrin.h>
#endif
#if defined(__aarch64__) && defined(__ARM_NEON)
#define LW_NEON 1
#include <arm_neon.h>
#endif
#endif

// These warnings would be about paths that no active lane takes, or about tests that the ISPC source spells out.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wtautological-compare"
#elif defined(__GNUC__)
#pragma GCC diagnostic ignored "-Warray-bounds"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#pragma GCC diagnostic ignored "-Wtautological-compare"
#pragma GCC diagnostic ignored "-Wtype-limits"
#endif

// Integers are unsigned, so that they wrap. Only the operations that need a sign see one.
using u8 = uint8_t;
using u16 = uint16_t;
using u32 = uint32_t;
using u64 = uint64_t;
using i8 = int8_t;
using i16 = int16_t;
using i32 = int32_t;
using i64 = int64_t;
using ptr = void *;
using uptr = std::conditional_t<sizeof(ptr) == 8, u64, u32>;
