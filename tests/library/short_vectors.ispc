// The functions of `short_vec.isph` work element by element, at either variability.
#include "expect.isph"
#include "short_vec.isph"

export uniform int main() {
    uniform float<3> a = {OPAQUE(-1.5f), 4.0f, 9.0f}, b = {1.0f, 5.0f, 2.0f};
    uniform float<3> least = min(a, b), roots = sqrt(max(a, b));
    EXPECT(least.x == -1.5f && least.y == 4.0f && least.z == 2.0f && roots.x == 1.0f && roots.z == 3.0f);
    uniform float<3> chosen = select(a > b, a, b);
    EXPECT(chosen.x == 1.0f && chosen.z == 9.0f);
    uniform bool<3> invalid = isnan(sqrt(a));
    EXPECT(invalid.x && !invalid.y);

    int<2> lanes = {-programIndex, programIndex}, low = {0, 1}, high = {2, 2};
    int<2> bounded = clamp(abs(lanes), low, high);
    EXPECT(bounded.x == min(programIndex, 2) && bounded.y == clamp(programIndex, 1, 2));
    return failures;
}
