// Estimates disparity between two images by sums of absolute differences.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 30 };

static uint32_t seed = 375;
static uint32_t next(void) { return (seed = seed * 1664525u + 1013904223u) >> 8; }

enum { W = 192, H = 96, RANGE = 24, RADIUS = 2 };

static int window_cost(const uint8_t *a, const uint8_t *b, int pitch) {
    int cost = 0;
    for (int y = -RADIUS; y <= RADIUS; y++)
        for (int x = -RADIUS; x <= RADIUS; x++) cost += abs(a[y * pitch + x] - b[y * pitch + x]);
    return cost;
}

int main(void) {
    static uint8_t left[W * H], right[W * H];
    uint32_t sum = 0;
    for (int r = 0; r < ROUNDS; r++) {
        for (int i = 0; i < W * H; i++) right[i] = next() % 240;
        for (int i = RANGE; i < W * H; i++) left[i] = right[i - (i / 700 + r) % RANGE] + next() % 16;
        for (int y = RADIUS; y < H - RADIUS; y++)
            for (int x = RANGE + RADIUS; x < W - RADIUS; x++) {
                int best = INT32_MAX, disparity = 0;
                for (int d = 0; d < RANGE; d++) {
                    int cost = window_cost(left + y * W + x, right + y * W + x - d, W);
                    if (cost < best) best = cost, disparity = d;
                }
                sum = sum * 3 + disparity + best;
            }
    }
    printf("%u\n", sum);
}
