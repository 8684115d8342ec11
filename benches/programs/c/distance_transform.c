// Computes chamfer distance maps of sparse masks in two passes.
#include <stdint.h>
#include <stdio.h>

enum { ROUNDS = 100 };

static uint32_t seed = 291;
static uint32_t next(void) { return (seed = seed * 1664525u + 1013904223u) >> 8; }

enum { W = 400, H = 300, FAR = 30000 };

static inline int smaller(int a, int b) { return a < b ? a : b; }

static void sweep(uint16_t *d, int w, int h, int direction) {
    int row = direction * w;
    for (int y = 1; y < h - 1; y++) {
        uint16_t *p = direction > 0 ? d + y * w + 1 : d + (h - y) * w - 2;
        for (int x = 1; x < w - 1; x++, p += direction) {
            int straight = smaller(p[-direction], p[-row]) + 3;
            int diagonal = smaller(p[-row - 1], p[-row + 1]) + 4;
            *p = smaller(*p, smaller(straight, diagonal));
        }
    }
}

int main(void) {
    static uint16_t d[W * H];
    uint64_t sum = 0;
    for (int r = 0; r < ROUNDS; r++) {
        for (int i = 0; i < W * H; i++) d[i] = FAR;
        for (int k = 0; k < 200; k++) d[next() % (W * H)] = 0;
        sweep(d, W, H, 1);
        sweep(d, W, H, -1);
        for (int i = 0; i < W * H; i++)
            if (d[i] < FAR) sum += d[i];
    }
    printf("%llu\n", (unsigned long long)sum);
}
