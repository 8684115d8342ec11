// `pow` in float is within 4 ULP on each of its paths: exponents known at run time, small constants, and whole ones.
#include "expect.isph"

noinline float any_power(float x, float y) { return pow(x, y); }

static inline bool is_close(float found, float x, float y) {
    double wanted = pow((double)x, (double)y);
    int exponent;
    frexp(wanted, &exponent);
    return found == (float)wanted || abs(found - wanted) <= 4 * ldexp(1.0d, max(exponent, -125) - 24);
}

#define FIXED(y) EXPECT(is_close(pow(x, y), x, y))
#define SAME_AS_ANY(x, y) EXPECT(intbits(pow(x, y)) == intbits(any_power(x, y)) || (isnan(pow(x, y)) && isnan(any_power(x, y))))

export uniform int main() {
    foreach (step = 0 ... OPAQUE(3000)) {
        float x = floatbits((uint32)step * 713031u + 1u), share = (step % 601 - 300) / 300.0f;
        FIXED(1 / 2.4f); FIXED(2.4f); FIXED(-2.5f); FIXED(0.5f); FIXED(2.0f); FIXED(3.0f); FIXED(5.0f); FIXED(7.5f);
        EXPECT(is_close(any_power(x, 4 * share), x, 4 * share));
        // The logarithm is least precise beside the square root of 2, and a large exponent magnifies that.
        float near = (step % 2 == 0 ? 1.41f : 0.705f) + step * 2e-6f;
        EXPECT(is_close(any_power(near, 310 * share), near, 310 * share));
    }
    uniform float infinite = floatbits(0x7f800000u);
    uniform float special[] = {0.0f, -0.0f, 1.0f, -1.0f, -2.0f, infinite, -infinite, floatbits(0x7fc00000u)};
    for (uniform int i = 0; i < OPAQUE(8); ++i) {
        float x = special[i];
        SAME_AS_ANY(x, 0.0f); SAME_AS_ANY(x, 0.5f); SAME_AS_ANY(x, 1.0f); SAME_AS_ANY(x, 2.0f); SAME_AS_ANY(x, 3.0f);
        SAME_AS_ANY(x, -1.0f); SAME_AS_ANY(x, 2.2f);
        for (uniform int j = 0; j < 8; ++j) {
            float y = special[j], wanted = pow((double)x, (double)y);
            EXPECT(intbits(any_power(x, y)) == intbits(wanted) || (isnan(wanted) && isnan(any_power(x, y))));
        }
    }
    return failures;
}
