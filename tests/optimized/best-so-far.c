// Loops whose first round is special, and walks down a heap, give what they give unoptimized.
#include <stdbool.h>

#define BOTH(name, body)                                                    \
    __attribute__((noinline)) static long name(const int *a, int n) { body } \
    __attribute__((noinline, optnone)) static long plain_##name(const int *a, int n) { body }
#define EACH for (int i = 0; i < n; i++)

BOTH(by_flag, bool has = false; int best = 0; EACH if (!has | (a[i] < best)) { best = a[i]; has = true; } return best * 2 + has;)
BOTH(by_index, int at = -1; int best = 0; EACH if (at < 0 || a[i] < best) { best = a[i]; at = i; } return at;)
BOTH(of_odd, bool has = false; int best = 0; EACH if ((a[i] & 1) && (!has | (a[i] < best))) { best = a[i]; has = true; } return best;)
BOTH(both_needed, bool has = false; int best = 9; EACH if (!has & (a[i] < 0)) { best = a[i]; has = true; } return best;)
BOTH(may_be_negative, int best = -1; long sum = 0; EACH { if ((best < 0) | (a[i] > 3)) best = a[i]; sum += best; } return sum;)
BOTH(across_rows, bool has = false; int best = 0;
     for (int row = 0; row < n; row++) for (int i = 0; i < row; i++)
         if (!has | (a[i] * a[row] < best)) { best = a[i] * a[row]; has = true; }
     return best * 2 + has;)
BOTH(leaf, long at = 0; while (2 * at + 2 < n) at = 2 * at + 1 + (a[2 * at + 1] < a[2 * at + 2]); return at;)

#define DIFFERS(name) (name(a, n) != plain_##name(a, n))

int main(void) {
    unsigned seed = 1;
    for (int round = 0; round < 2000; round++) {
        int a[20], n = round % 21;
        EACH a[i] = (int)((seed = seed * 1103515245 + 12345) >> 28) - 6;
        if (DIFFERS(by_flag) || DIFFERS(by_index) || DIFFERS(of_odd) || DIFFERS(both_needed) || DIFFERS(may_be_negative) ||
            DIFFERS(across_rows) || DIFFERS(leaf))
            return 1;
    }
    return 0;
}
