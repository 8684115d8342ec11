// The bounds that docs/math.md gives for the fast library, against `double`, which that library leaves as it is.
// flags: --math-lib=fast
#include "expect.isph"

#define SWEEP(low, high, condition)                              \
    foreach (step = 0 ... 20000) {                               \
        float x = low + (high - (low)) * (step + 0.5f) / 20000;  \
        EXPECT(condition);                                       \
    }
#define ABSOLUTE(name, bound) abs(name(x) - name((double)x)) <= bound
#define RELATIVE(name, bound) ABSOLUTE(name, bound * abs(name((double)x)))

export uniform int main() {
    SWEEP(-4000.0f, 4000.0f, ABSOLUTE(sin, 3e-7d) && ABSOLUTE(cos, 3e-7d))
    SWEEP(-1.5f, 1.5f, RELATIVE(tan, 1e-6d))
    SWEEP(-1.0f, 1.0f, RELATIVE(asin, 5e-6d) && RELATIVE(acos, 5e-6d))
    SWEEP(-20.0f, 20.0f, RELATIVE(atan, 2e-6d))
    SWEEP(-87.0f, 88.0f, RELATIVE(exp, 4e-6d))
    SWEEP(0.0f, 10.0f, RELATIVE(log, 2e-6d) && RELATIVE(rcp, 4e-7d))
    SWEEP(0.0f, 10.0f, abs(pow(x, 5.5f) / pow((double)x, 5.5d) - 1) <= 4e-6d + 2e-6d * abs(5.5f * log(x)))
    return failures;
}
