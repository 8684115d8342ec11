// Assignment to swizzles, unnamed members, compound literals, and pointers across lanes.
#include "expect.isph"

struct Particle {
    int8 tag;
    struct {
        float x, y;
        struct {
            double mass;
        };
    };
    float<3> speed;
};
struct Range {
    int low, high;
};
uniform Range whole = (Range){1, 9};
uniform int calls = 0;

static int length(Range range) { return range.high - range.low; }
static uniform int last(const uniform Range *uniform range) { return range->high; }
static uniform int total(const uniform int values[]) { return values[0] + values[1] + values[2]; }
static int counted(int index) { return ++calls, index; }

static void swizzles() {
    float<4> v = {1, 2, 3, 4};
    if (programIndex == OPAQUE(1))
        v.wx = v.xw;
    EXPECT(v.x == (programIndex == 1 ? 4 : 1) && v.w == 5 - v.x && v.y == 2);
    uniform int<4> packed = {1, 2, 3, 4};
    uniform int<2> old = packed.zy++;
    EXPECT((packed.xw += 10).y == 14 && old.x == 3 && packed.z == 4 && packed.y == 3 && packed.x == 11);
    packed.wzy.xz = 0;
    EXPECT(packed.w == 0 && packed.y == 0 && packed.z == 4);

    uniform Particle particles[programCount];
    particles[programIndex].speed = 1;
    if (programIndex != 0)
        particles[counted(programIndex)].speed.zx *= (float<2>){programIndex, 3};
    EXPECT(calls == 1 && particles[2].speed.z == 2 && particles[2].speed.x == 3 && particles[0].speed.x == 1);
}

static void members_and_literals() {
    Particle one = {1, {2, programIndex, {4}}};
    varying Particle *uniform to_one = &one;
    if (programIndex == OPAQUE(2))
        to_one->mass += one.y;
    EXPECT(one.x == 2 && one.mass == (programIndex == 2 ? 6 : 4));

    uniform Range shared = (Range){2, OPAQUE(5)};
    EXPECT(length(shared) == 3 && length((Range){1, programIndex}) == programIndex - 1 && length(whole) == 8);
    EXPECT((Range){7}.high == 0 && last(&(Range){3, 4}) == 4 && total((int[]){1, 2, OPAQUE(3)}) == 6);
    EXPECT((uniform int[]){5, 6}[programIndex & 1] == 5 + (programIndex & 1));
    Range chosen = programIndex == 0 ? (Range){0, length((Range){1, 3})} : shared;
    EXPECT(chosen.high == (programIndex == 0 ? 2 : 5));
}

static void pointers() {
    uniform int values[2 * programCount];
    foreach (i = 0 ... 2 * programCount)
        values[i] = 10 * i;
    uniform int *varying low = values + programIndex;
    const uniform int *varying high = low + programCount;
    uniform int *uniform second = extract(low, OPAQUE(1));
    EXPECT(*second == 10 && *broadcast(high, 2) == 10 * (programCount + 2));
    EXPECT(*insert(low, 3, second) == (programIndex == 3 ? 10 : *low) && (insert(low, 0, NULL) == NULL) == (programIndex == 0));
    EXPECT(*shuffle(low, programIndex ^ 1) == 10 * (programIndex ^ 1) && *rotate(low, 1) == 10 * ((programIndex + 1) % programCount));
    EXPECT(*shuffle(low, low + programCount, 2 * programIndex) == 20 * programIndex);
    void *varying untyped = low;
    EXPECT(extract(untyped, 1) == second);
}

export uniform int main() {
    swizzles();
    members_and_literals();
    pointers();
    return failures;
}
