// Conversions of `float16`, for which some processors have no instruction.
#include "expect.isph"

export uniform int main() {
    foreach (bits = 0 ... 0x7c00) {
        float16 number = float16bits((uint16)OPAQUE(bits)), next = float16bits((uint16)OPAQUE(bits + 1));
        int exponent = bits >> 10, fraction = bits & 1023;
        float wide = ldexp((float)(exponent == 0 ? fraction : fraction + 1024), max(exponent, 1) - 25);
        EXPECT((float)number == wide && (double)-number == -wide);
        EXPECT(intbits((float16)wide) == bits && intbits((float16)-(double)wide) == (bits | 0x8000));
        // A tie goes to even. Just past it, rounding a double through a float would too.
        float tie = bits == 0x7bff ? 65520.0f : (wide + (float)next) / 2;
        EXPECT(intbits((float16)tie) == bits + (bits & 1));
        EXPECT(intbits((float16)((double)tie * 0x1.0000000001p0d)) == bits + 1);
    }
    float infinity = floatbits(OPAQUE(0x7f800000u));
    EXPECT(intbits((float16)infinity) == 0x7c00 && (float)float16bits((uint16)OPAQUE(0xfc00)) == -infinity);
    EXPECT((intbits((float16)(infinity - infinity)) & 0x7fff) > 0x7c00);
    EXPECT(isnan((float)float16bits((uint16)OPAQUE(0x7c01))));
    return failures;
}
