#include "convention.h"

int64_t host_sum(int8_t a, uint8_t b, int16_t c, uint16_t d, int32_t e, uint32_t f, bool g, float h, double i, int8_t j,
                 uint32_t k) {
    return (int64_t)a + b + c + d + e + f + g + (int64_t)h + (int64_t)i + j + k;
}
bool host_is_greatest(uint32_t x) { return x == UINT32_MAX; }
int8_t host_narrow(int64_t x) { return (int8_t)x; }

int main(void) {
    /* The high bits differ from any extension of the low ones. */
    volatile int64_t x = 0x12ffffffff;
    int64_t expected = host_sum(x, x, x, x, x, x, x, x, x, x, x);
    if (sum(x, x, x, x, x, x, x, x, x, x, x) != expected) return 1;
    if (spread(x) != expected) return 2;
    if (to_int8(x) != -1 || to_uint16(x) != UINT16_MAX) return 3;
    if (flip_signs(x, x, x) != -3) return 4;
    return (int64_t)to_int32(x) != -1 || (uint64_t)to_uint32(x) + 1 != 0x100000000 || to_uint32(x) != UINT32_MAX;
}
