// Selection, bit counts, saturation and packed dot products.
#include "expect.isph"

#define SATURATION(T, least, greatest)                                           \
    {                                                                            \
        T top = (T)OPAQUE(greatest), bottom = (T)OPAQUE(least), two = (T)2;      \
        EXPECT(saturating_add(top, two) == top);                                 \
        EXPECT(saturating_sub(bottom, two) == bottom);                           \
        EXPECT(saturating_mul(top, two) == top);                                 \
        EXPECT(saturating_mul(bottom, two) == bottom);                           \
        EXPECT(saturating_mul((T)(top / two), two) == (T)(top - (T)1));          \
        EXPECT(saturating_div(top, two) == (T)(top >> 1));                       \
        EXPECT(clamp(top, bottom, two) == two && min(top, bottom) == bottom);    \
        if (least != 0) {                                                        \
            EXPECT(saturating_div(bottom, (T)-1) == top);                        \
            EXPECT(saturating_mul(bottom, (T)-1) == top);                        \
            EXPECT(saturating_mul(top, (T)-1) == (T)(bottom + (T)1));            \
        }                                                                        \
    }

export uniform int main() {
    SATURATION(int8, INT8_MIN, INT8_MAX)
    SATURATION(int16, INT16_MIN, INT16_MAX)
    SATURATION(int32, INT32_MIN, INT32_MAX)
    SATURATION(int64, INT64_MIN, INT64_MAX)
    SATURATION(uint8, 0, UINT8_MAX)
    SATURATION(uint16, 0, UINT16_MAX)
    SATURATION(uint32, 0, UINT32_MAX)
    SATURATION(uint64, 0, UINT64_MAX)

    int lane = OPAQUE(programIndex);
    EXPECT(select(lane > 1, lane, -lane) == (lane > 1 ? lane : -lane));
    EXPECT(and(lane > 0, lane < 2) == (lane == 1) && or(lane < 1, lane > 1) == (lane != 1));
    EXPECT(abs(-lane) == lane && sign_extend(lane == 0) == (lane == 0 ? -1 : 0));
    EXPECT(popcnt((1 << lane) - 1) == lane && popcnt(OPAQUE(-1ll)) == 64);
    EXPECT(count_leading_zeros(1 << lane) == 31 - lane && count_trailing_zeros(1ll << (lane + 40)) == lane + 40);
    EXPECT(count_leading_zeros(OPAQUE(0)) == 32 && count_trailing_zeros(OPAQUE(0ll)) == 64);
    EXPECT(avg_up((uint8)255, (uint8)OPAQUE(254)) == 255 && avg_down((int16)32767, (int16)OPAQUE(32766)) == 32766);

    uint32 a = OPAQUE(0xff020304u), b = OPAQUE(0xfe01ff02u);
    EXPECT(dot4add_u8i8packed(a, b, 1) == -510 + 2 - 3 + 8 + 1);
    EXPECT(dot4add_i8i8packed(a, b, 1) == 2 + 2 - 3 + 8 + 1);
    EXPECT(dot4add_u8u8packed(a, b, 1u) == 255 * 254 + 2 + 3 * 255 + 8 + 1);
    EXPECT(dot4add_u8i8packed_sat(a, b, INT32_MIN) == INT32_MIN);
    EXPECT(dot2add_i16i16packed(0xffff0002u, 0x00030004u, 1) == -3 + 8 + 1);
    EXPECT(dot2add_u16i16packed(0xffff0002u, 0xffff0004u, 1) == -65535 + 8 + 1);
    EXPECT(dot2add_i16i16packed_sat(0x80008000u, 0x80008000u, -2) == INT32_MAX - 1);
    EXPECT(dot2add_u16u16packed_sat(0xffffffffu, 0xffffffffu, 0u) == UINT32_MAX);
    return failures;
}
