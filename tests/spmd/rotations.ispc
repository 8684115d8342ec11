// Lanes of 64 bits fill twice the registers, and still move by amounts that only the run knows.
#include "expect.isph"

export uniform int main() {
    double halves = programIndex + 0.5d;
    int64 far = (int64)programIndex << 33;
    for (uniform int k = -programCount; k <= OPAQUE(programCount); ++k) {
        int from = (programIndex + k) & (programCount - 1);
        EXPECT(rotate(halves, k) == from + 0.5d);
        EXPECT(shuffle(far, from) == (int64)from << 33);
    }
    return failures;
}
