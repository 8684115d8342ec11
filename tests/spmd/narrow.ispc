// Arithmetic on bytes and halves gives what scalar code gives, whether or not its steps fit in 16 bits.
#include "expect.isph"

#define MOST 300

#define CHECK(name, In, Out, ...)                                                                             \
    static noinline void name##_gangs(uniform Out out[], const uniform In in[], uniform int n, uniform int k) { \
        foreach (i = 0 ... n) {                                                                               \
            int a = in[i], b = in[i + 1], c = out[i];                                                         \
            out[i] = __VA_ARGS__;                                                                             \
        }                                                                                                     \
    }                                                                                                         \
    static noinline void name() {                                                                             \
        uniform In in[MOST + 1];                                                                              \
        uniform Out out[MOST];                                                                                \
        for (uniform int n = 3, k = OPAQUE(70001); n < MOST; n += 37) {                                       \
            for (uniform int i = 0; i <= MOST; ++i)                                                           \
                in[i] = i % 5 == 0 ? -1 : i % 7 == 0 ? 1 << (8 * sizeof(uniform In) - 1) : i * i * 40503 >> 5; \
            for (uniform int i = 0; i < MOST; ++i)                                                            \
                out[i] = i;                                                                                   \
            name##_gangs(out, in, OPAQUE(n), k);                                                              \
            for (uniform int i = 0; i < MOST; ++i) {                                                          \
                uniform int a = in[i], b = in[i + 1], c = (uniform Out)i;                                     \
                EXPECT(out[i] == (uniform Out)(i < n ? __VA_ARGS__ : i));                                     \
            }                                                                                                 \
        }                                                                                                     \
    }

CHECK(blend, uint8, uint8, (a * 77 + b * 179 + 128) >> 8)
CHECK(blend_past_16_bits, uint8, uint8, (a * 177 + b * 179 + 128) >> 9)
CHECK(difference, uint8, uint8, min(abs(a - b) * 3 + c, 255))
CHECK(signed_shift, int8, int16, (a * b - c) >> 3)
CHECK(choice, int8, uint8, (a + 3 < b ? a * k : b - c))
CHECK(third, uint8, uint8, (a + b + c) / 3)
CHECK(saturated, int16, int16, clamp(a + b, -32768, 32767))
CHECK(average, uint16, uint16, (a + b + 1) >> 1)
CHECK(through_floats, uint8, uint8, (a + b) * 0.25f)
CHECK(clamped_to_byte, int16, uint8, clamp(a * b >> 18, 0, 255))
CHECK(clamped_to_signed_byte, int16, int8, max(min(a * b >> 20, 127), -128))
CHECK(clamped_to_half, int16, uint16, clamp(a * b >> 10, 0, 65535))
CHECK(clamped_to_signed_half, int16, int16, clamp(a * b >> 10, -32768, 32767))
CHECK(clamped_too_wide, int16, uint8, clamp(a * b >> 18, -1, 255))
CHECK(top_half, int16, int16, a * b >> 16)
CHECK(middle_byte, int16, uint8, a * b >> 12)
CHECK(short_products, int16, int, a * -20091 + b * (c & 32767))
CHECK(top_byte, int16, uint8, (a * b >> 23) & 255)
CHECK(distance, int16, int, (a > b ? a - b : b - a))

export uniform int main() {
    blend();
    blend_past_16_bits();
    difference();
    signed_shift();
    choice();
    third();
    saturated();
    average();
    through_floats();
    clamped_to_byte();
    clamped_to_signed_byte();
    clamped_to_half();
    clamped_to_signed_half();
    clamped_too_wide();
    top_half();
    middle_byte();
    short_products();
    top_byte();
    distance();
    return failures;
}
