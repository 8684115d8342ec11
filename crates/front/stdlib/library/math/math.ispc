// The math library. One text serves `float` and `double`; `float16` computes in `float`.
//
// Ordinary inputs run straight-line code. What is rare stands behind one test of the whole gang, and the larger of
// those paths are `noinline`, so that a program compiles each of them once. docs/math.md gives the bounds.

#if IS_FLOAT && BITS >= 32
#if BITS == 32
#define K(literal) PASTE(literal, f)
#define BY_TYPE(for_float, for_double) K(for_float)
#define C_NAME(name) C_TEXT(name##f)
#define FAST (__math_lib == 1)
#else
#define K(literal) PASTE(literal, d)
#define BY_TYPE(for_float, for_double) K(for_double)
#define C_NAME(name) C_TEXT(name)
#define FAST false
#endif
#define C_TEXT(name) #name

#define UNLESS_SYSTEM(name) if (__math_lib == 2) return __libm1(C_NAME(name), x)
#define UNLESS_SYSTEM2(name, a, b) if (__math_lib == 2) return __libm2(C_NAME(name), a, b)

#define INFINITE GREATEST
#define NOT_A_NUMBER __from_bits(~SIGN_BIT)
#define LEAST_NORMAL POWER_OF_TWO(1 - BIAS)
// Adding this to a small number rounds it to an integer, and leaves that integer in the low bits.
#define ROUNDER BY_TYPE(0x1.8p23, 0x1.8p52)
#define XOR_BITS(x, bits) __from_bits(__to_bits(x) ^ (bits))
#define IS_NEGATIVE(x) ((V SIGNED)__to_bits(x) < 0)

#include "coefficients.ispc"
#include "elementary.ispc"
#include "exponential.ispc"
#include "special.ispc"
#include "trigonometric.ispc"
#endif

#if IS_FLOAT && BITS == 16
#include "float16.ispc"
#endif
