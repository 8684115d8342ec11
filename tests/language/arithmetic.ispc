// Literals, operators and conversions, both folded and computed.
#include "expect.isph"

#define BOTH(type, a, op, b, expected)                                 \
    EXPECT(((uniform type)(a) op (uniform type)(b)) == (expected));    \
    EXPECT(((uniform type)OPAQUE(a) op (uniform type)(b)) == (expected)); \
    EXPECT(((varying type)OPAQUE(a) op (varying type)OPAQUE(b)) == (expected))

static void literals() {
    EXPECT(0x1f == 31 && 0b101 == 5 && 010 == 10 && 2k == 2048 && 3Gu == 3221225472 && 6GuLL == 6442450944);
    EXPECT(sizeof(1l) == 4 && sizeof(1ll) == 8 && sizeof(4294967296) == 8 && 0xffffffff > 0);
    EXPECT(sizeof(1.0) == 4 && sizeof(1.0d) == 8 && sizeof(1.5f16) == 2 && sizeof(1d3) == 8 && 2f == 2);
    EXPECT(0x1.8p+1 == 3 && 1.25d+2 == 125 && 0.1 != 0.1d && 2049.f16 == 2048.0);
}

static void operators() {
    BOTH(int8, 100, +, 100, -56);
    BOTH(uint8, 200, +, 100, 44);
    BOTH(int16, -7, /, 2, -3);
    BOTH(int, -7, %, 3, -1);
    BOTH(uint, -7, /, 2, 2147483644);
    BOTH(int, -8, >>, 1, -4);
    BOTH(uint, -8, >>, 28, 15);
    BOTH(int64, 3, <<, 40, 3298534883328);
    BOTH(uint, -1, <, 1, false);
    BOTH(uint64, 12, ^, 10, 6);
    BOTH(float16, 1.5, *, 3, 4.5);
    BOTH(float, 1, /, 8, 0.125);
    BOTH(double, 1e10d, -, 1, 9999999999ll);
    float nan = OPAQUE(0.0) / OPAQUE(0.0);
    EXPECT(nan != nan && !(nan == nan) && !(nan < 1) && (bool)nan);
    EXPECT(-programIndex + ~programIndex == -2 * programIndex - 1 && !programIndex == (programIndex == 0));
}

static void conversions() {
    uniform int8 small = OPAQUE(100);
    EXPECT(small + 100 == 200 && sizeof(small << 4) == 1);
    EXPECT(sizeof(1ll + 1.0) == 8 && 1ll + 0.5 == 1 && 1 + 0.5f16 == 1.5);
    EXPECT((int)OPAQUE(-2.9) == -2 && (uint8)OPAQUE(257) == 1 && (int64)(uint)OPAQUE(-1) == 4294967295);
    EXPECT((int)(programIndex >= 0) == 1 && (float)(programIndex < 0) == 0);
    int scaled = 10;
    scaled *= 2.5;
    EXPECT(scaled == 20);
    int before = scaled++, after = --scaled;
    EXPECT(before == 20 && after == 20 && (scaled += 2, scaled % 5) == 2);
}

static void inactive_lanes_do_not_divide() {
    int divisor = programIndex % 2, quotient = 0;
    if (divisor != 0)
        quotient = OPAQUE(9) / divisor;
    EXPECT(quotient == 9 * divisor && (divisor ? 9 % divisor : 0) == 0);
}

enum Storey { CELLAR = -1, GROUND, FIRST, ROOF = 12 };

static void enums() {
    Storey storey = GROUND;
    if (programIndex == 1)
        ++storey;
    EXPECT(storey == (programIndex == 1 ? FIRST : GROUND) && -ROOF == -12 && CELLAR + 0 == -1);
    uniform Storey both = FIRST | ROOF;
    EXPECT(both == (Storey)13 && sizeof(uniform Storey) == 4);
}

export uniform int main() {
    literals();
    operators();
    conversions();
    inactive_lanes_do_not_divide();
    enums();
    return failures;
}
