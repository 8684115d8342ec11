// Votes, permutations, reductions and scans, with all lanes on and with every third lane off.
// targets: generic-i32x16 generic-i1x32 generic-i1x64
#include "expect.isph"

template <typename T> void permutations() {
    T value = (T)OPAQUE(programIndex + 1);
    uniform int last = programCount - 1;
    EXPECT(extract(value, OPAQUE(2)) == 3);
    EXPECT(insert(value, last, (uniform T)0) == (programIndex == last ? 0 : value));
    EXPECT(broadcast(value, last) == programCount);
    EXPECT(rotate(value, OPAQUE(-1)) == (programIndex == 0 ? programCount : programIndex));
    EXPECT(rotate(value, programCount + 1) == (programIndex == last ? 1 : programIndex + 2));
    EXPECT(shift(value, OPAQUE(-1)) == programIndex);
    EXPECT(shift(value, 2) == (programIndex + 2 > last ? 0 : programIndex + 3));
    EXPECT(shift(value, programCount) == 0);
    EXPECT(shuffle(value, last - programIndex) == programCount - programIndex);
    EXPECT(shuffle(value, (T)7, 2 * programIndex) == (2 * programIndex > last ? 7 : 2 * programIndex + 1));
}

template <typename T> void reductions() {
    T value = (T)OPAQUE(programIndex % 2 + 1);
    uniform int sum = 0;
    int before = 0;
    for (uniform int lane = 0; lane < programCount; ++lane) {
        before = programIndex == lane ? sum : before;
        sum += lane % 3 == 0 ? 0 : lane % 2 + 1;
    }
    if (programIndex % 3 != 0) {
        EXPECT(reduce_add(value) == sum);
        EXPECT(exclusive_scan_add(value) == before);
        EXPECT(reduce_min((T)programIndex) == 1);
        EXPECT(reduce_max((T)(100 - programIndex)) == 99);
        uniform T common = 0;
        EXPECT(reduce_equal((T)min(programIndex, 1), &common) && common == 1);
        EXPECT(!reduce_equal(value));
    }
}

#define FOR_EVERY_TYPE(test)                                                                   \
    test<int8>(); test<uint8>(); test<int16>(); test<uint16>(); test<int32>(); test<uint32>(); \
    test<int64>(); test<uint64>(); test<float>(); test<double>()

export uniform int main() {
    FOR_EVERY_TYPE(permutations);
    FOR_EVERY_TYPE(reductions);

    int lane = OPAQUE(programIndex);
    EXPECT(lanemask() == ~0ull >> (64 - programCount));
    if (lane == 1 || lane == 2) {
        EXPECT(lanemask() == 6 && packmask(lane < 2) == 2 && popcnt(lane >= 0) == 2);
        EXPECT(any(lane == 2) && !any(lane == 0) && none(lane == 3));
        EXPECT(exclusive_scan_or(lane) == (lane == 1 ? 0 : 1));
        EXPECT(exclusive_scan_and(lane) == (lane == 1 ? -1 : 1));
    }
    uniform bool everywhere = all(lane >= 0), not_everywhere = all(lane > 0);
    return everywhere && !not_everywhere ? failures : 1;
}
