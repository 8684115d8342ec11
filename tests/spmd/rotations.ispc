// Lanes move by amounts that only the run knows, in one register or in many.
// targets: sse4-i32x4 sse4-i8x16 avx2-i8x32 avx512skx-x4 avx512skx-x8 avx512skx-x64
#include "expect.isph"

#define CHECK(T, value)                                                         \
    {                                                                           \
        int lane = programIndex;                                                \
        T own = (T)(value);                                                     \
        lane = from;                                                            \
        EXPECT(rotate(own, k) == (T)(value) && shuffle(own, from) == (T)(value)); \
        EXPECT(shift(own, k) == (from == programIndex + k ? (T)(value) : (T)0)); \
    }

export uniform int main() {
    for (uniform int k = -programCount; k <= OPAQUE(programCount); ++k) {
        int from = (programIndex + k) & (programCount - 1);
        CHECK(int8, lane + 1)
        CHECK(int16, 300 * lane + 1)
        CHECK(int32, 70000 * lane + 1)
        CHECK(float, lane + 0.5f)
        CHECK(int64, ((int64)lane << 33) + 3 * lane + 1)
        CHECK(double, lane + 0.1d)
    }
    return failures;
}
