// The math functions whose results are exact. `accuracy.c` measures the others.
#include "expect.isph"

template <typename T> void exact(uniform int least_exponent) {
    T one = (T)OPAQUE(1), zero = one - one, infinity = one / zero;
    EXPECT(round(2.5f * one) == 2 && round(3.5f * one) == 4 && floor(-0.5f * one) == -1);
    EXPECT(ceil(0.5f * one) == 1 && trunc(-1.5f * one) == -1 && sqrt(9 * one) == 3);
    EXPECT(rcp(zero) == infinity && rcp(infinity) == 0 && rsqrt(zero) == infinity && rsqrt(infinity) == 0);
    EXPECT(abs(rcp_fast(4 * one) - 0.25f) < 1e-3f && abs(rsqrt_fast(4 * one) - 0.5f) < 1e-3f);

    T least = ldexp(one, least_exponent);
    EXPECT(least > 0 && least / 2 == 0 && ldexp(least, -least_exponent) == 1);
    EXPECT(ldexp(one, INT32_MAX) == infinity && ldexp(one, INT32_MIN) == 0 && ldexp(zero, 5000) == 0);
    int exponent;
    EXPECT(frexp(-12 * one, &exponent) == -0.75f && exponent == 4);
    EXPECT(frexp(least, &exponent) == 0.5f && exponent == least_exponent + 1);
    EXPECT(frexp(zero, &exponent) == 0 && exponent == 0);

    T sine, cosine;
    sincos(one, &sine, &cosine);
    EXPECT(sine == sin(one) && cosine == cos(one));
    EXPECT(pow(-2 * one, 3 * one) == -8 && pow(zero, zero) == 1 && exp(zero) == 1 && log(one) == 0);
}

export uniform int main() {
    exact<float>(-149);
    exact<double>(-1074);

    // The slow paths leave inactive lanes alone, and work on uniform values.
    float angle = programIndex == 1 ? OPAQUE(7e8f) : 0.0f, sine = 2.0f;
    if (programIndex != 0)
        sine = sin(angle);
    EXPECT(sine == (programIndex == 0 ? 2.0f : programIndex == 1 ? sin(OPAQUE(7e8f)) : 0.0f));
    EXPECT(abs(sin(OPAQUE(7e8f)) - (0.85858096f)) < 1e-6f);
    EXPECT(fmod(OPAQUE(1e30d), 7.0d) == 5.0d);

    float16 half = (float16)OPAQUE(4.0f);
    EXPECT(sqrt(half) == 2.0f16 && floor(log(half)) == 1.0f16);
    // The product is not rounded before the subtraction, so the remainder is exact both ways.
    float16 divisor = (float16)OPAQUE(0.8f), five = half + 1.0f16;
    EXPECT(fmod(five, divisor) == five - 6.0f16 * divisor);
    return failures;
}
