// Has a little of all that flags for code generation act on: a loop, a jump table, data, TLS and a constructor.
#include "sums.h"

int calls = 1, zeros[64];
_Thread_local int last;
static int offset;

__attribute__((constructor)) static void start(void) { offset = calls + 1; }

int sum(const int *values, int count) {
    int total = 0;
    for (int i = 0; i < count; i++) total += values[i];
    calls++;
    return last = total + offset;
}

int (*summer)(const int *, int) = sum;

int pick(int which) {
    switch (which) {
    case 0: return summer(zeros, 3) + 1;
    case 1: return summer(zeros, 5) * 3;
    case 2: return calls++;
    case 3: return last ^ 9;
    case 4: return zeros[calls & 63]++;
    default: return -1;
    }
}
