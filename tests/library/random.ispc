// The sequences are those that ispc gives, and the machine answers what it is asked.
#include "expect.isph"

export uniform int main() {
    uniform RNGState one;
    seed_rng(&one, 0x12345678);
    EXPECT(random(&one) == 269014037u);
    EXPECT(frandom(&one) == 4267085.0f / 8388608.0f);

    RNGState many;
    seed_rng(&many, programIndex * 1000003 + 1);
    uint32 first = random(&many);
    EXPECT(extract(first, 0) == 4215230760u && extract(first, 3) == 1082743465u);

    float sample = 2.0f;
    if (rdrand(&sample))
        EXPECT(sample >= 0.0f && sample < 1.0f);
    else
        EXPECT(sample == 2.0f);
    EXPECT(num_cores() > 0);
    EXPECT(clock() != 0);
    return failures;
}
