// What _FORTIFY_SOURCE asks, of the heap, the stack, choices and loops.
// only optimized
#include <stdlib.h>

#define EXPECT(size, bytes) if ((size) != (size_t)(bytes)) return __LINE__

static char pool[64];
__attribute__((alloc_size(1, 2), noinline)) void *take(int count, int size) { return count * size ? pool : 0; }

int main(int one, char **words) {
    char small[7], large[9], *rows = calloc(one + 2, 8), *grown = realloc(malloc(1), 40), sized[one + 10];
    char *taken = take(3, 5), *either = one ? small : large, *walker = sized;
    EXPECT(__builtin_object_size(either + 2, 0), 7);
    EXPECT(__builtin_object_size(either + 2, 2), 5);
    EXPECT(__builtin_dynamic_object_size(either + 2, 0), 5);
    EXPECT(__builtin_object_size(grown + 4, 0), 36);
    EXPECT(__builtin_object_size(taken, 0), 15);
    EXPECT(__builtin_object_size(rows, 0), -1);
    EXPECT(__builtin_object_size(rows, 2), 0);
    EXPECT(__builtin_dynamic_object_size(rows + one, 0), 23);
    EXPECT(__builtin_dynamic_object_size(rows + 30 * one, 0), 0);
    for (int step = 0; step < 3 * one; step++, walker += 2) EXPECT(__builtin_dynamic_object_size(walker, 0), 11 - 2 * step);
    EXPECT(__builtin_dynamic_object_size(words[0], 0), -1);
    return 0;
}
