// Strided reads and writes at both ends of a page whose neighbours fault, for every element size and small stride.
// targets: generic-i32x16
#include "expect.isph"

extern "C" void *uniform mmap(void *uniform, uniform size_t, uniform int, uniform int, uniform int, uniform int64);
extern "C" uniform int mprotect(void *uniform, uniform size_t, uniform int);
extern "C" uniform int getpagesize();
extern "C" uniform int open(const uniform int8 *uniform, uniform int);

static uniform int8 *uniform page;
static uniform int page_size;

template <typename T, int STRIDE> noinline void check_at(uniform T *uniform data, uniform int count) {
    uniform int length = (count - 1) * STRIDE + 1;
    for (uniform int i = 0; i < length; ++i)
        data[i] = i % 100;
    foreach (i = 0 ... count) {
        EXPECT(data[STRIDE * i] == STRIDE * i % 100);
        EXPECT(data[length - 1 - STRIDE * i] == (length - 1 - STRIDE * i) % 100);
    }
    foreach (i = 0 ... count)
        data[STRIDE * i] = 101;
    for (uniform int i = 0; i < length; ++i)
        EXPECT(data[i] == (i % STRIDE == 0 ? 101 : i % 100));

    // Whole records, changed in place.
    foreach (i = 0 ... length / STRIDE) {
        T first = data[STRIDE * i];
        for (uniform int member = 0; member < STRIDE; ++member)
            data[STRIDE * i + member] = first + member;
    }
    for (uniform int i = 0; i < length / STRIDE * STRIDE; ++i)
        EXPECT(data[i] == 101 + i % STRIDE);
}

template <typename T, int STRIDE> void check_stride() {
    for (uniform int count = 2 * programCount - 1; count <= OPAQUE(2 * programCount + 1); ++count) {
        check_at<T, STRIDE>((uniform T *uniform)page, count);
        check_at<T, STRIDE>((uniform T *uniform)(page + page_size) - (count - 1) * STRIDE - 1, count);
    }
}

// Members of records that each lane chooses. Inactive lanes choose records far away.
template <typename T, int STRIDE> noinline void check_rows() {
    uniform T *uniform data = (uniform T *uniform)page;
    uniform int length = page_size / sizeof(uniform T);
    for (uniform int i = 0; i < length; ++i)
        data[i] = i % 100;
    foreach (i = 0 ... OPAQUE(3 * programCount - 1)) {
        int at = i % 2 == 0 ? i / 2 * STRIDE : length - (i / 2 + 1) * STRIDE;
        T last = data[at + STRIDE - 1], first = data[at], middle = data[at + STRIDE / 2];
        EXPECT(first == at % 100 && middle == (at + STRIDE / 2) % 100 && last == (at + STRIDE - 1) % 100);
        at += i % 3 == 0 ? 0 : length;
        if (at < length)
            EXPECT(data[at] + data[at + STRIDE - 1] == (T)(first + last));
    }
}

// Neighbours, with the index clamped, wrapped and mirrored at the ends of the page.
template <typename T> noinline void check_edges() {
    uniform T *uniform data = (uniform T *uniform)page;
    uniform int length = page_size / sizeof(uniform T);
    for (uniform int i = 0; i < length; ++i)
        data[i] = i % 100;
    for (uniform int shift = -2; shift <= OPAQUE(2); ++shift) {
        foreach (i = 0 ... length) {
            int clamped = clamp(i + shift, 0, length - 1), wrapped = (i + shift + length) % length;
            int mirrored = i + shift < length ? abs(i + shift) : 2 * length - 1 - i - shift;
            EXPECT(data[clamped] == clamped % 100);
            EXPECT(data[wrapped] == wrapped % 100);
            EXPECT(data[mirrored] == mirrored % 100);
        }
    }
}

template <typename T> void check_type() {
    check_edges<T>();
    check_stride<T, 1>();
    check_stride<T, 2>();
    check_stride<T, 3>();
    check_stride<T, 4>();
    check_stride<T, 7>();
}

export uniform int main() {
    const uniform int NONE = 0, READ_WRITE = 3, PRIVATE = 2;
    const uniform int8 zeros[] = {47, 100, 101, 118, 47, 122, 101, 114, 111, 0}; // "/dev/zero"
    page_size = getpagesize();
    page = (uniform int8 *uniform)mmap(NULL, 3 * page_size, NONE, PRIVATE, open(zeros, 0), 0) + page_size;
    EXPECT(mprotect(page, page_size, READ_WRITE) == 0);
    check_type<int8>();
    check_type<uint16>();
    check_type<float>();
    check_type<int64>();
    check_rows<float, 2>();
    check_rows<int, 3>();
    check_rows<float, 4>();
    check_rows<int, 6>();
    return failures;
}
