// Packed stores under many masks, and tails whose length is known.
#include "expect.isph"

static noinline void check_packing(uniform uint64 pattern) {
    uniform int packed[programCount + 1], count = 0, next = 0;
    for (uniform int i = 0; i <= programCount; ++i)
        packed[i] = -1;
    if (((pattern >> programIndex) & 1) != 0)
        count = packed_store_active(packed, programIndex);
    for (uniform int lane = 0; lane < programCount; ++lane)
        if (((pattern >> lane) & 1) != 0)
            EXPECT(packed[next++] == lane);
    EXPECT(count == next && packed[next] == -1);
}

template <int LENGTH> noinline void double_some(uniform int data[]) {
    foreach (i = 0 ... LENGTH)
        data[i] *= 2;
}

template <int LENGTH> void check_tail() {
    uniform int data[LENGTH + 8];
    for (uniform int i = 0; i < LENGTH + 8; ++i)
        data[i] = OPAQUE(i + 1);
    double_some<LENGTH>(data);
    for (uniform int i = 0; i < LENGTH + 8; ++i)
        EXPECT(data[i] == (i + 1) * (i < LENGTH ? 2 : 1));
}

export uniform int main() {
    for (uniform uint64 i = 0; i < 2000; ++i)
        check_packing(i < 600 ? i * 255 : i * 0x9e3779b97f4a7c15ull);
    check_tail<17>();
    check_tail<18>();
    check_tail<19>();
    check_tail<20>();
    check_tail<24>();
    return failures;
}
