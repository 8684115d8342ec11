// The system library gives exactly what the C library does.
// flags: --math-lib=system
#include "expect.isph"

extern "C" uniform float sinf(uniform float);
extern "C" uniform float powf(uniform float, uniform float);

export uniform int main() {
    foreach (step = 1 ... 1001) {
        float x = OPAQUE(0.37f) * step, sine = sin(x), power = pow(x, 1.7f);
        foreach_active (lane)
            EXPECT(sine == sinf(extract(x, lane)) && power == powf(extract(x, lane), 1.7f));
    }
    EXPECT(exp(OPAQUE(0.0d)) == 1.0d);
    return failures;
}
