// Every active lane takes part once, and sees a value that some order of the lanes would give it.
// targets: generic-i1x64
#include "expect.isph"

#define ATOMICS(T, scope)                                                                                 \
    {                                                                                                     \
        uniform T cell = 10, cells[2] = {0, 0};                                                           \
        T lane = (T)OPAQUE(programIndex);                                                                 \
        if (programIndex > 0) {                                                                           \
            EXPECT(atomic_add_##scope(&cell, (varying T)1) == 9 + lane && cell == 9 + programCount);      \
            EXPECT(atomic_subtract_##scope(&cell, (varying T)1) == 10 + programCount - lane);             \
            atomic_min_##scope(&cell, lane);                                                              \
            EXPECT(cell == 1);                                                                            \
        }                                                                                                 \
        atomic_max_##scope(&cell, lane);                                                                  \
        EXPECT(atomic_swap_##scope(&cell, (uniform T)0) == programCount - 1);                             \
        EXPECT(atomic_compare_exchange_##scope(&cell, lane, lane + (T)1) == lane && cell == programCount); \
        atomic_add_##scope(&cells[programIndex % 2], (varying T)2);                                       \
        EXPECT(cells[0] == programCount && cells[1] == programCount);                                     \
    }

#define BITWISE(scope)                                                                   \
    {                                                                                    \
        uniform uint64 bits = 0;                                                         \
        uint64 own = 1ull << OPAQUE(programIndex);                                       \
        EXPECT(atomic_or_##scope(&bits, own) == own - 1 && bits == lanemask());          \
        EXPECT((atomic_and_##scope(&bits, ~own) & own) == own && bits == 0);             \
        EXPECT(atomic_xor_##scope(&bits, own) == own - 1 && bits == lanemask());         \
        void *uniform pointer = NULL;                                                    \
        EXPECT(atomic_swap_##scope(&pointer, (void *uniform) & bits) == NULL && pointer != NULL); \
    }

task void count(uniform int *uniform total) {
    for (uniform int i = 0; i < 1000; ++i)
        atomic_add_global(total, (varying int)1);
}

export uniform int main() {
    ATOMICS(int32, global) ATOMICS(uint64, global) ATOMICS(float, global) ATOMICS(double, global)
    ATOMICS(uint32, local) ATOMICS(int64, local) ATOMICS(float, local)
    BITWISE(global) BITWISE(local)

    uniform int total = 0;
    launch[50] count(&total);
    sync;
    memory_barrier();
    EXPECT(total == 50000 * programCount);
    return failures;
}
