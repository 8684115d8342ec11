// A signed product that overflows only once inlining has made it a constant wraps, as it does with ispc.
#include "expect.isph"

static inline uint32 repeated_digit(uniform int levels) { return (uint32)(0x11111111 * (levels - 1)); }

export uniform int main() {
    EXPECT(repeated_digit(16) - OPAQUE(programIndex) == 0xffffffffu - programIndex);
    return failures;
}
