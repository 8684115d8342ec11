// An unsigned or a 64-bit index reaches past 2 GiB, under 32-bit addressing too. Few of the pages are ever touched.
#include "expect.isph"

#define FAR 0x90000000u

uniform uint32 far = FAR;
uniform int64 very_far = FAR;
uniform int32 order[programCount];

static noinline int8 adjacent(uniform int8 bytes[]) { return bytes[far + programIndex]; }
static noinline int8 constant(uniform int8 bytes[]) { return bytes[FAR + programIndex]; }
static noinline int8 strided(uniform int8 bytes[]) { return bytes[far + 2 * programIndex]; }
static noinline int8 wide(uniform int8 bytes[]) { return bytes[very_far + order[programIndex]]; }
static noinline int8 moved(uniform int8 bytes[], uint32 by) { return *(bytes + by); }
static noinline int32 word(uniform int32 words[], uint32 index) { return words[index]; }
static noinline int32 wide_word(uniform int32 words[], int32 index) { return words[(int64)index]; }
static noinline void put(uniform int32 words[], uint32 index, int32 value) { words[index] = value; }
static noinline uniform int total(uniform int8 bytes[], uniform int count) {
    int sum = 0;
    foreach (i = 0 ... count)
        sum += bytes[far + i];
    return reduce_add(sum);
}

export uniform int main() {
    uniform int8 *uniform bytes = uniform new uniform int8[FAR + 0x1000ull];
    uniform int32 *uniform words = (uniform int32 * uniform) bytes;
    for (uniform int i = 0; i < 2 * programCount; ++i)
        bytes[very_far + i] = i;
    order[programIndex] = programIndex ^ 1;
    bytes[5] = 77;
    words[3] = 1234;

    EXPECT(adjacent(bytes) == programIndex && constant(bytes) == programIndex && strided(bytes) == 2 * programIndex);
    EXPECT(wide(bytes) == (programIndex ^ 1) && total(bytes, 7) == 21);
    EXPECT(moved(bytes, programIndex == 0 ? 5 : far + 1) == (programIndex == 0 ? 77 : 1));

    // These indices fit in 31 bits, but their offsets do not.
    uint32 index = far / 4 + 100 + order[programIndex];
    put(words, index, programIndex);
    EXPECT(words[very_far / 4 + 100] == 1 && wide_word(words, index) == programIndex);
    EXPECT(word(words, programIndex == 0 ? 3 : index) == (programIndex == 0 ? 1234 : programIndex));
    delete[] bytes;
    return failures;
}
