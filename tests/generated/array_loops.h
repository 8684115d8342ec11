// Runs the generated loops of `array_loops.rs` at many lengths and overlaps, and prints a checksum for each.
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))
#define MIN(x, y) ((x) < (y) ? (x) : (y))
#define MAX(x, y) ((x) > (y) ? (x) : (y))
#define ARGUMENTS const uint8_t *restrict index, int count, int limit, int step, int k

enum { ROOM = 1200, MARGIN = 40 };

static const int counts[] = {0, 1, 2, 3, 7, 8, 9, 16, 17, 31, 32, 33, 64, 100, 129};
// Where the first array lies from the second and the third. The last stands for "elsewhere".
static const int overlaps[] = {0, 1, -1, 2, -3, 4, -8, 9, 17, -33, MARGIN};

// A search may read ahead in it.
int haystack[70];

static uint32_t state = 1;
NOINLINE static uint32_t next(void) { return (state = state * 1664525 + 1013904223) >> 16; }

NOINLINE static uint64_t mix(uint64_t sum, const void *start, size_t bytes) {
    for (const char *at = start; bytes >= 8; at += 8, bytes -= 8) {
        uint64_t word;
        memcpy(&word, at, 8);
        sum = (sum ^ word ^ sum >> 29) * 0x100000001b3;
    }
    return sum;
}

#define FILLED(type, name)                    \
    static type name[ROOM], name##_start[ROOM]; \
    for (int at = 0; at < ROOM; at++)         \
        name##_start[at] = next() % 128;

#define CASE(number, A, B, C, Total, may_overlap)                                                                  \
    NOINLINE static void case##number(void) {                                                                      \
        FILLED(A, a) FILLED(B, b) FILLED(C, c) FILLED(uint8_t, index)                                              \
        for (int at = 0; at < 70; at++)                                                                            \
            haystack[at] = next() % 128;                                                                           \
        uint64_t sum = 0;                                                                                          \
        for (int length = 0; length < sizeof counts / sizeof *counts; length++)                                    \
            for (int trial = 0; trial < (may_overlap ? sizeof overlaps / sizeof *overlaps : 2); trial++) {         \
                memcpy(a, a_start, sizeof a), memcpy(b, b_start, sizeof b), memcpy(c, c_start, sizeof c);          \
                int overlap = may_overlap ? overlaps[trial] : MARGIN, which = next() % 3;                          \
                B *second = overlap != MARGIN && which != 0 ? (B *)(a + MARGIN + overlap) : b;                     \
                C *third = overlap != MARGIN && which != 1 ? (C *)(a + MARGIN - overlap) : c;                      \
                Total total[2] = {1, 0};                                                                           \
                int is_inside = may_overlap && trial % 4 == 1 && _Generic(a[0], Total: 1, default: 0);             \
                Total *into = is_inside ? (Total *)(a + MARGIN + 5) : total;                                       \
                int limit = next() % 2 ? 1000 : next() % 70, step = 1 + next() % 4 / 3, k = next() % 128;          \
                double result = loop##number(a + MARGIN, second, third, into, index_start, counts[length], limit, step, k); \
                sum = mix(mix(mix(sum, a, sizeof a), b, sizeof b), total, sizeof total);                           \
                sum = mix(sum, &result, sizeof result);                                                            \
            }                                                                                                      \
        printf("%d %llx\n", number, (unsigned long long)sum);                                                      \
    }
