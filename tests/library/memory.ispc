// Block moves, packed and streaming access, and changes of layout.
// targets: generic-i32x16 generic-i1x32 generic-i1x64
#include "expect.isph"

noinline uniform float16 first_half(uniform float16 halves[]) { return streaming_load_uniform(halves); }

static void number(uniform int array[]) {
    foreach (i = 0 ... 4 * programCount)
        array[i] = OPAQUE(i);
}

export uniform int main() {
    uniform int source[4 * programCount], copy[4 * programCount];
    number(source);
    memset(copy, -1, 16 * programCount);
    memcpy(copy, source, 4 * programCount);
    EXPECT(copy[programIndex] == programIndex && copy[programCount] == -1);
    memmove64(&copy[1], copy, 4 * programCount);
    EXPECT(copy[programIndex + 1] == programIndex);
    number(copy);
    if (programIndex % 2 == 0)
        memset(&copy[programIndex], 0, 4);
    EXPECT(copy[programIndex] == programIndex % 2 * programIndex);

    number(copy);
    int loaded = -1;
    if (programIndex % 2 == 1) {
        EXPECT(packed_store_active(copy, 100 + programIndex) == programCount / 2);
        EXPECT(packed_load_active(source, &loaded) == programCount / 2);
    }
    EXPECT(copy[programIndex] == (programIndex < programCount / 2 ? 101 + 2 * programIndex : programIndex));
    EXPECT(loaded == (programIndex % 2 == 1 ? programIndex / 2 : -1));

    prefetch_l1(source);
    prefetchw_l2(&source[programIndex]);
    streaming_store(&copy[1], streaming_load(&source[3]));
    EXPECT(copy[programIndex + 1] == programIndex + 3 && streaming_load_uniform(&source[5]) == 5);

    uniform float16 halves[1];
    streaming_store(halves, (uniform float16)OPAQUE(1.5f));
    EXPECT(first_half(halves) == 1.5f16);

    int x, y, z, w;
    aos_to_soa2(source, &x, &y);
    EXPECT(x == 2 * programIndex && y == x + 1);
    soa_to_aos2(y, x, copy);
    EXPECT(copy[2 * programIndex] == y && copy[2 * programIndex + 1] == x);
    aos_to_soa3(source, &x, &y, &z);
    EXPECT(x == 3 * programIndex && y == x + 1 && z == x + 2);
    soa_to_aos3(z, x, y, copy);
    EXPECT(copy[x] == z && copy[y] == x && copy[z] == y);
    aos_to_soa4(source, &x, &y, &z, &w);
    EXPECT(x == 4 * programIndex && y == x + 1 && z == x + 2 && w == x + 3);
    soa_to_aos4(w, z, y, x, copy);
    EXPECT(copy[x] == w && copy[y] == z && copy[z] == y && copy[w] == x);
    return failures;
}
