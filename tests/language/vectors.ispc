// Short vectors, uniform and varying, with swizzles.
#include "expect.isph"

struct Body { float<3> position; uniform int<5> ids; };
static const uniform float<4> weights = {1, 2, 3, 4};
static uniform int<3> doubled = 2;

noinline uniform int<5> halved(uniform int<5> v) { return v / 2; }
noinline bool<3> positive(float<3> v) { return v > 0; }
noinline uniform bool<2> swapped(uniform bool<2> v) { return v.yx; }

export uniform int main() {
    uniform float<3> axis = {1, 2, OPAQUE(3)};
    float<3> scaled = axis * programIndex + 1;
    EXPECT(scaled.x == programIndex + 1 && scaled[2] == 3 * programIndex + 1 && scaled.bgr.r == scaled.z);
    if (programIndex == 1)
        scaled = -axis;
    EXPECT(positive(scaled).y == (programIndex != 1) && (scaled < 0 ? 7 : scaled).z > 0);
    int<3> truncated = scaled * 0.5;
    truncated[programIndex % 3] = 99;
    EXPECT(truncated.x == (programIndex % 3 ? (int)(scaled.x * 0.5) : 99));

    uniform float<4> four = weights.wzyx + OPAQUE(1);
    ++four;
    four.y *= 2;
    EXPECT(four.x == 6 && four[programIndex % 4] > 2 && four.y == 10 && (four > 4 && four < 7 ? four : 0).y == 0);
    uniform float<4> table[2] = {weights, four};
    float<4> gathered = table[programIndex % 2];
    EXPECT(gathered.w == (programIndex % 2 ? 3 : 4));

    uniform Body body = {axis, {2, 4, 6, 8, 10}};
    Body spread = body;
    uniform bool<2> pair = {true, false};
    EXPECT(halved(spread.ids)[4] == 5 && spread.position.z == 3 && swapped(pair).y && doubled.z == 2);
    EXPECT(sizeof(uniform double<17>) == 256 && sizeof(float<3>) == 12 * programCount);
    return failures;
}
