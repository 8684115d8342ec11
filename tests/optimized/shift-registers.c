// CRCs in their usual spellings, and loops that are nearly such, give what they give unoptimized.
#include <stdint.h>

#define BOTH(name, type, rounds, step)                                                                                   \
    __attribute__((noinline)) static type name(type c, uint16_t d) { for (int k = 0; k < rounds; k++) { step; } return c; } \
    __attribute__((noinline, optnone)) static type plain_##name(type c, uint16_t d) { for (int k = 0; k < rounds; k++) { step; } return c; }

#define ALL(X)                                                                                          \
    X(by_mask, uint32_t, 8, c = c >> 1 ^ (0xedb88320 & -(c & 1)))                                       \
    X(by_choice, uint32_t, 8, c = c & 1 ? c >> 1 ^ 0x82f63b78 : c >> 1)                                 \
    X(by_product, uint32_t, 8, c = c >> 1 ^ (c & 1) * 0xedb88320)                                       \
    X(wide, uint64_t, 8, c = c & 1 ? c >> 1 ^ 0xc96c5795d7870f42 : c >> 1)                              \
    X(upwards, uint16_t, 8, c = c & 0x8000 ? c << 1 ^ 0x1021 : c << 1)                                  \
    X(wide_upwards, uint64_t, 8, c = c << 1 ^ (0x42f0e1eba9ea3693 & (uint64_t)((int64_t)c >> 63)))      \
    X(narrow, uint8_t, 8, c = c & 0x80 ? c << 1 ^ 7 : c << 1)                                           \
    X(narrow_downwards, uint8_t, 8, c = c & 1 ? c >> 1 ^ 0x8c : c >> 1)                                 \
    X(with_data, uint16_t, 8, c = (c ^ d) & 1 ? c >> 1 ^ 0xa001 : c >> 1; d >>= 1)                      \
    X(with_top_of_data, uint16_t, 8, c = (c ^ d) & 0x8000 ? c << 1 ^ 0x8005 : c << 1; d <<= 1)          \
    X(with_low_of_data, uint16_t, 8, c = (c >> 8 ^ d) & 0x80 ? c << 1 ^ 0x8005 : c << 1; d <<= 1)       \
    X(data_shifted_in, uint16_t, 8, c = (c & 1 ? c >> 1 ^ 0x2001 : c >> 1) ^ d << 15; d >>= 1)          \
    X(data_stays, uint16_t, 8, c = (c ^ d) & 1 ? c >> 1 ^ 0xa001 : c >> 1)                              \
    X(inverted, uint32_t, 8, c = c & 1 ? c >> 1 : c >> 1 ^ 0xedb88320)                                  \
    X(other_bit, uint32_t, 8, c = c & 2 ? c >> 1 ^ 0xedb88320 : c >> 1)                                 \
    X(two_bits, uint32_t, 8, c = c & 3 ? c >> 1 ^ 0xedb88320 : c >> 1)                                  \
    X(keeps_sign, uint32_t, 8, c = ((int32_t)c >> 1) ^ (0x6db88320 & -(c & 1)))                         \
    X(seven, uint32_t, 7, c = c & 1 ? c >> 1 ^ 0xedb88320 : c >> 1)                                     \
    X(nine, uint32_t, 9, c = c & 1 ? c >> 1 ^ 0xedb88320 : c >> 1)

ALL(BOTH)

#define COMPARE(name, ...) if (name(seed, seed >> 40) != plain_##name(seed, seed >> 40)) return 1;

int main(void) {
    uint64_t seed = 1;
    for (int round = 0; round < 5000; round++) {
        seed = (seed ^ seed >> 29) * 6364136223846793005u + 1;
        ALL(COMPARE)
    }
    return 0;
}
