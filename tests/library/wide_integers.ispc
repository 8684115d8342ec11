// Operations that some targets spell out in other instructions, beside the same on one lane.
// targets: sse2-i32x4 sse4-i32x4 avx512skx-x8 avx512skx-x32
#include "expect.isph"

#define AS_ON_ONE_LANE(T, expression)                               \
    {                                                               \
        T a = (T)(first >> (64 - 8 * sizeof(uniform T))), b = (T)second; \
        int64 each = (expression);                                  \
        uniform T as[programCount], bs[programCount];               \
        as[programIndex] = a;                                       \
        bs[programIndex] = b;                                       \
        for (uniform int lane = 0; lane < programCount; ++lane) {   \
            uniform T a = as[lane], b = bs[lane];                   \
            EXPECT(extract(each, lane) == (expression));            \
        }                                                           \
    }

export uniform int main() {
    for (uniform int round = 0; round < OPAQUE(64); ++round) {
        int64 first = (int64)((uint64)(programIndex + 1 + round) * 0x9e3779b97f4a7c15ull);
        int64 second = (int64)((uint64)first * 0xbf58476d1ce4e5b9ull);
        AS_ON_ONE_LANE(int32, saturating_add(a, b))
        AS_ON_ONE_LANE(int32, saturating_sub(a, b))
        AS_ON_ONE_LANE(int64, saturating_add(a, b))
        AS_ON_ONE_LANE(int64, saturating_sub(a, b))
        AS_ON_ONE_LANE(uint64, count_leading_zeros(a >> round) + popcnt(b))
        AS_ON_ONE_LANE(int64, (int64)((a >> round) * 0.3d))
        AS_ON_ONE_LANE(int64, (int64)((a >> round) * 0.3f))
        EXPECT(reduce_add((int8)first) % 256 == (uniform int8)reduce_add((int)(int8)first) % 256);
        double negative = -0.5d * (programIndex + 1) / programCount / OPAQUE(1);
        EXPECT(intbits((double)(int64)negative) == 0 && intbits((float)(int64)(float)negative) == 0);
        EXPECT((float)(int64)((float)negative - round) == -round);
    }
    EXPECT((int64)(-0x1p63d * OPAQUE(1) + 0 * programIndex) == (int64)0x8000000000000000ull);
    return failures;
}
