// What the library and the macros say of the target and the flags, and the mode that `fastmath` sets.
#include "expect.isph"

#if ISPC_MATH_LIB_VAL != ISPC_MATH_LIB_ISPC_VAL || !defined(ISPC_MATH_LIB_VAL) || defined(ISPC_ASSERTS_DISABLED)
#error the flags are the default ones
#endif

uniform float least = FLT_MIN;
static noinline float half_of_least() { return least * 0.5f; }

export uniform int main() {
    EXPECT(packmask(programIndex == 0) << 32 == 0x100000000ull);
    EXPECT(packmask(programIndex >= 0) == ~0ull >> (64 - programCount));

    uniform int packed[programCount];
    if (programIndex != 1)
        EXPECT(packed_store_active(programIndex < OPAQUE(3), packed, programIndex + 10) == 2);
    EXPECT(packed[0] == 10 && packed[1] == 12);
    EXPECT(packed_store_active(programIndex < OPAQUE(0), packed, programIndex) == 0);

    float subnormal = programIndex == 0 ? 0x1p-140f : half_of_least() * 0.5f;
    EXPECT(abs(rsqrt(subnormal) * (programIndex == 0 ? 0x1p-70f : 0x1p-64f) - 1) < 1e-6f);

    EXPECT(intbits(half_of_least()) != 0);
    fastmath();
    least *= OPAQUE(1);
    EXPECT(intbits(half_of_least()) == 0);
    return failures;
}
