// Denoises a grey image with a 7x7 bilateral filter whose weights come from tables.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define RADIUS 3
static float spatial[2 * RADIUS + 1][2 * RADIUS + 1], tonal[256];

static int clamp(int v, int lo, int hi) { return v < lo ? lo : v > hi ? hi : v; }

static void bilateral(const uint8_t *src, uint8_t *dst, int w, int h) {
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++) {
            int centre = src[y * w + x];
            float sum = 0, norm = 0;
            for (int dy = -RADIUS; dy <= RADIUS; dy++)
                for (int dx = -RADIUS; dx <= RADIUS; dx++) {
                    int p = src[clamp(y + dy, 0, h - 1) * w + clamp(x + dx, 0, w - 1)];
                    float weight = spatial[dy + RADIUS][dx + RADIUS] * tonal[abs(p - centre)];
                    sum += weight * p;
                    norm += weight;
                }
            dst[y * w + x] = (uint8_t)(sum / norm + 0.5f);
        }
}

int main(void) {
    int w = 640, h = 480;
    uint8_t *a = malloc(w * h), *b = malloc(w * h);
    if (!a || !b) return 1;
    uint32_t seed = 11;
    for (int i = 0; i < w * h; i++) {
        seed = seed * 1664525u + 1013904223u;
        a[i] = ((i % w / 40 + i / w / 30) % 3) * 80 + (seed >> 27);
    }
    for (int i = 0; i < 256; i++) tonal[i] = expf(-i * i / 1800.0f);
    for (int y = -RADIUS; y <= RADIUS; y++)
        for (int x = -RADIUS; x <= RADIUS; x++) spatial[y + RADIUS][x + RADIUS] = expf(-(x * x + y * y) / 8.0f);
    for (int pass = 0; pass < 3; pass++) {
        bilateral(a, b, w, h);
        bilateral(b, a, w, h);
    }
    double energy = 0;
    for (int i = 0; i < w * h; i++) energy += a[i] * a[i];
    printf("%.2f\n", sqrt(energy / (w * h)));
    free(a);
    free(b);
    return 0;
}
