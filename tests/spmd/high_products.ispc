// The upper bits of a product of 16-bit numbers, which x86 has an instruction for, at every distance.
#include "expect.isph"

uniform int16 left[programCount], right[programCount], actual[programCount];

template <typename Factor, typename Product, typename Shifted, int COUNT> static noinline unmasked void multiply() {
    Product product = (Product)(Factor)left[programIndex] * (Product)(Factor)right[programIndex];
    actual[programIndex] = (Shifted)product >> COUNT;
}

#define CHECK(Factor, Product, Shifted, count)                                                          \
    multiply<Factor, Product, Shifted, count>();                                                        \
    EXPECT(actual[programIndex] == (int16)((Shifted)((Product)(Factor)left[programIndex] *              \
                                                     (Product)(Factor)right[programIndex]) >> OPAQUE(count)));
#define EACH_SIGN(bits, count)                \
    CHECK(int16, int##bits, int##bits, count) \
    CHECK(int16, int##bits, uint##bits, count) CHECK(uint16, uint##bits, uint##bits, count)

export uniform int main() {
    left[programIndex] = OPAQUE(-30000) + 9973 * programIndex;
    right[programIndex] = OPAQUE(29000) - 4001 * programIndex;
    EACH_SIGN(32, 16)
    EACH_SIGN(32, 20)
    EACH_SIGN(64, 16)
    EACH_SIGN(64, 20)
    EACH_SIGN(64, 32)
    EACH_SIGN(64, 50)
    return failures;
}
