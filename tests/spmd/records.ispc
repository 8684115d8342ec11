// Neighbouring accesses through one varying pointer: with strides known only at run time, with lanes that overlap, under
// masks, and at both ends of a page whose neighbours fault.
// targets: generic-i32x16
#include "expect.isph"
#include "guarded.isph"

static uniform int8 *uniform page;

template <typename T, typename Index, int MEMBERS>
noinline void check_stride(uniform T *uniform data, uniform int count, uniform Index stride, uniform int period) {
    uniform int length = (count - 1) * stride + MEMBERS;
    for (uniform int i = 0; i < length; ++i)
        data[i] = i % 100;
    foreach (i = 0 ... count) {
        uniform T *record = &data[(Index)i * stride];
        T sum = 0;
        for (uniform int member = 0; member < MEMBERS; ++member)
            sum += record[member] - (T)((i * stride + member) % 100);
        EXPECT(sum == 0);
        if (i % period != 1) {
            T first = record[0], last = record[MEMBERS - 1];
            EXPECT(first == i * stride % 100 && last == (i * stride + MEMBERS - 1) % 100);
        }
    }
    foreach (i = 0 ... count) {
        uniform T *record = &data[(Index)i * stride];
        for (uniform int member = 0; member < MEMBERS; ++member)
            record[member] = 101 + member;
    }
    // Where records overlap, a later member of the same gang wins.
    for (uniform int i = 0; i < length; ++i) {
        if (stride >= MEMBERS)
            EXPECT(data[i] == (i % stride < MEMBERS ? 101 + i % stride : i % 100));
        else if (stride == 1 && i < programCount && i < count)
            EXPECT(data[i] == 101 + min(i, MEMBERS - 1));
    }
}

template <typename T, typename Index, int MEMBERS> void check_strides() {
    uniform int count = OPAQUE(2 * programCount + 1);
    for (uniform int stride = 1; stride <= OPAQUE(MEMBERS + 1); ++stride) {
        uniform T *uniform end = (uniform T *uniform)(page + PAGE);
        check_stride<T, Index, MEMBERS>((uniform T *uniform)page, count, (uniform Index)stride, 3);
        for (uniform int last = count - 1; last <= count; ++last)
            check_stride<T, Index, MEMBERS>(end - (last - 1) * stride - MEMBERS, last, (uniform Index)stride, OPAQUE(1));
    }
}

template <typename T, int MEMBERS> noinline void check_own_pointers(uniform T *record, int at) {
    T sum = 0;
    for (uniform int member = 0; member < MEMBERS; ++member)
        sum += record[member] - (T)((at + member) % 100);
    EXPECT(sum == 0);
}

// Each lane chooses a record. Some choose the same, and inactive ones choose far away.
template <typename T, int MEMBERS> noinline void check_chosen() {
    uniform T *uniform data = (uniform T *uniform)page;
    uniform int records = PAGE / sizeof(uniform T) / MEMBERS;
    for (uniform int i = 0; i < records * MEMBERS; ++i)
        data[i] = i % 100;
    int which = programIndex % 3 == 2 ? 4 * records : programIndex % 2 == 0 ? programIndex / 4 : records - 1 - programIndex;
    if (which < OPAQUE(records)) {
        check_own_pointers<T, MEMBERS>(data + which * MEMBERS, which * MEMBERS);
        for (uniform int member = 0; member < MEMBERS; ++member)
            data[which * MEMBERS + member] = which % 8 + 101 + member;
        for (uniform int member = 0; member < OPAQUE(MEMBERS); ++member)
            EXPECT(data[which * MEMBERS + member] == which % 8 + 101 + member);
    }
    EXPECT(data[records / 2 * MEMBERS] == records / 2 * MEMBERS % 100);
}

// An unsigned index that wraps between two lanes, or between two members.
noinline void check_wrap(uniform uint32 first) {
    uniform int *uniform data = (uniform int *uniform)page;
    for (uniform int i = 0; i < 3 * programCount; ++i)
        data[i] = i;
    uint32 at = first + 2u * (uint32)programIndex;
    if (at + 1u < 1000u)
        EXPECT(data[at + 1u] == at + 1u && data[at + 2u] == at + 2u);
}

// Indices that can name only a few vectors.
noinline float pick(float vectors[], int which) { return vectors[2 * (which & 3) + 1]; }

noinline void check_choices() {
    float few[3] = {programIndex, programIndex + 100, programIndex + 200}, many[8];
    int axis = OPAQUE(programIndex) % 3;
    EXPECT(few[axis] == programIndex + 100 * axis);
    if (programIndex % 2 == 0)
        few[axis] = -1;
    for (uniform int i = 0; i < 3; ++i)
        EXPECT(few[i] == (i == axis && programIndex % 2 == 0 ? -1 : programIndex + 100 * i));
    // Only two of the four vectors exist.
    varying float *uniform end = (varying float *uniform)(page + PAGE) - 4;
    for (uniform int i = 0; i < 4; ++i)
        end[i] = 10 * i + programIndex;
    EXPECT(pick(end, axis & 1) == 10 * (2 * (axis & 1) + 1) + programIndex);
}

noinline void check_arms(uniform int to[], uniform int count) {
    for (uniform int i = 0; i < count; ++i)
        to[i] = -1;
    foreach (i = 0 ... count) {
        if (i % 5 == 0)
            to[i] = 1;
        else if (i % 11 < 6)
            to[i] = (int)sqrt(exp(0.0f * i) * 4) + i / (i % 7 + 1) * 0;
        else if (i < 3 * programCount)
            to[i] = 3;
        else
            to[i] = 4;
    }
    for (uniform int i = 0; i < count; ++i)
        EXPECT(to[i] == (i % 5 == 0 ? 1 : i % 11 < 6 ? 2 : i < 3 * programCount ? 3 : 4));
    // The second arm reads what the first has stored.
    foreach (i = 0 ... count) {
        if (i % 2 == 0)
            to[i] = 7;
        else
            to[i] = to[i - 1] + 1;
    }
    for (uniform int i = 0; i < count; ++i)
        EXPECT(to[i] == 7 + i % 2);
}

noinline void check_streaming(uniform float *uniform at) {
    streaming_store(at, (float)programIndex);
    EXPECT(streaming_load(at) == programIndex && at[programIndex] == programIndex);
}

export uniform int main() {
    page = (uniform int8 *uniform)guarded_page();
    check_strides<float, int, 3>();
    check_strides<float, uint64, 4>();
    check_strides<int16, uint32, 3>();
    check_strides<uint8, int64, 4>();
    check_strides<double, uint32, 2>();
    check_strides<int, uint32, 1>();
    check_chosen<uint8, 4>();
    check_chosen<int8, 3>();
    check_chosen<int16, 4>();
    check_chosen<float, 3>();
    check_chosen<int, 6>();
    check_chosen<int64, 2>();
    check_wrap(OPAQUE(0u));
    check_wrap(OPAQUE(-3u));
    check_choices();
    check_arms((uniform int *uniform)page, OPAQUE(5 * programCount + 1));
    check_streaming((uniform float *uniform)page + OPAQUE(0));
    check_streaming((uniform float *uniform)page + OPAQUE(1));
    return failures;
}
