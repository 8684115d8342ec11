// Finds the likeliest state path of a hidden Markov model with integer costs.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { ROUNDS = 320 };

static uint32_t seed = 95;
static uint32_t next(void) { return (seed = seed * 1664525u + 1013904223u) >> 8; }

enum { STATES = 24, SYMBOLS = 16, STEPS = 500 };
static int transition[STATES][STATES], emission[STATES][SYMBOLS];

static int decode(const uint8_t *seen, int steps, uint8_t *path) {
    static uint8_t from[STEPS][STATES];
    int cost[STATES] = {0}, updated[STATES], last = 0;
    for (int t = 0; t < steps; t++) {
        for (int s = 0; s < STATES; s++) {
            int best = INT32_MAX, arg = 0;
            for (int p = 0; p < STATES; p++)
                if (cost[p] + transition[p][s] < best) best = cost[p] + transition[p][s], arg = p;
            updated[s] = best + emission[s][seen[t]];
            from[t][s] = arg;
        }
        memcpy(cost, updated, sizeof cost);
    }
    for (int s = 1; s < STATES; s++)
        if (cost[s] < cost[last]) last = s;
    for (int t = steps - 1, s = last; t >= 0; s = from[t--][s]) path[t] = s;
    return cost[last];
}

int main(void) {
    for (int s = 0; s < STATES; s++) {
        for (int p = 0; p < STATES; p++) transition[s][p] = next() % 100;
        for (int k = 0; k < SYMBOLS; k++) emission[s][k] = next() % 100;
    }
    uint8_t seen[STEPS], path[STEPS];
    uint32_t sum = 0;
    for (int r = 0; r < ROUNDS; r++) {
        for (int t = 0; t < STEPS; t++) seen[t] = next() % SYMBOLS;
        sum += decode(seen, STEPS, path);
        for (int t = 0; t < STEPS; t++) sum = sum * 31 + path[t];
    }
    printf("%u\n", sum);
}
