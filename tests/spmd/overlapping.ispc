// Small local arrays that are accessed both by element and by vector, and so are kept in registers as vectors.
// targets: generic-i1x16
#include "expect.isph"

export uniform int main() {
    uniform int16 words[programCount + 3];
    for (uniform int i = 0; i < programCount + 3; ++i)
        words[i] = 100;
    words[programIndex + 2] = OPAQUE(programIndex);
    EXPECT(words[programIndex] == (programIndex < 2 ? 100 : programIndex - 2));
    EXPECT(words[programIndex + 3] == (programIndex == programCount - 1 ? 100 : programIndex + 1));

    // These accesses divide a lane.
    uniform uint32 numbers[programCount];
    numbers[programIndex] = OPAQUE(0x04030201u) + programIndex;
    uniform uint8 *uniform bytes = (uniform uint8 *uniform)numbers;
    bytes[6] = 0x7f;
    EXPECT(bytes[9] == 2 && bytes[12] == 4);
    EXPECT(numbers[programIndex] == (programIndex == 1 ? 0x047f0202u : 0x04030201u + programIndex));
    return failures;
}
