// Bits of floats, half precision and sRGB.
#include "expect.isph"

export uniform int main() {
    float one = OPAQUE(1.0f), infinity = floatbits(OPAQUE(0x7f800000u));
    EXPECT(intbits(one) == 0x3f800000u && doublebits(intbits((double)one) + 1) == 0x1.0000000000001p0d);
    EXPECT(signbits(-one) == 0x80000000u && signbits((double)one) == 0);
    EXPECT(isnan(infinity - infinity) && !isnan(infinity) && isinf(-infinity) && !isfinite(infinity) && isfinite(one));

    foreach (bits = 0 ... 65536) {
        float wide = half_to_float((uint16)bits);
        int exponent = bits >> 10 & 31, fraction = bits & 1023;
        if (exponent < 31) {
            EXPECT(abs(wide) == ldexp((float)(exponent == 0 ? fraction : fraction + 1024), max(exponent, 1) - 25));
            EXPECT((uint16)float_to_half(wide) == bits);
        } else {
            EXPECT(fraction == 0 ? isinf(wide) : isnan(half_to_float((uint16)float_to_half(wide))));
        }
        if (exponent > 0 && exponent < 31)
            EXPECT((uint16)float_to_half_fast(half_to_float_fast((uint16)bits)) == bits);
    }
    // Ties go to even.
    EXPECT(float_to_half(one + 0x1p-11f) == 0x3c00 && float_to_half(one + 0x1.8p-10f) == 0x3c02);
    EXPECT(float_to_half(one * 65519.0f) == 0x7bff && float_to_half(one * 65520.0f) == 0x7c00);

    foreach (level = 0 ... 256)
        EXPECT(float_to_srgb8(srgb8_to_float(level)) == level);
    EXPECT(float_to_srgb8(0.5f * one) == 188 && float_to_srgb8(-one) == 0 && float_to_srgb8(infinity) == 255);
    EXPECT(float_to_srgb8(infinity - infinity) == 0);
    return failures;
}
