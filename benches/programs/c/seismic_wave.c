// Propagates a damped acoustic wave through a varying medium with a fourth-order stencil.
#include <stdint.h>
#include <stdio.h>

enum { ROUNDS = 1100 };

static uint32_t seed = 123;
static uint32_t next(void) { return (seed = seed * 1664525u + 1013904223u) >> 8; }
static double unit(void) { return next() / 16777216.0; }

enum { W = 320, H = 240 };

static void step(float *older, const float *now, const float *speed, int w, int h) {
    for (int y = 2; y < h - 2; y++)
        for (int x = 2; x < w - 2; x++) {
            int i = y * w + x;
            float inner = now[i - 1] + now[i + 1] + now[i - w] + now[i + w];
            float outer = now[i - 2] + now[i + 2] + now[i - 2 * w] + now[i + 2 * w];
            float laplacian = 4.0f / 3 * inner - 1.0f / 12 * outer - 5 * now[i];
            older[i] = 0.999f * (2 * now[i] - older[i] + speed[i] * laplacian);
        }
}

int main(void) {
    static float field[2][W * H], speed[W * H];
    for (int i = 0; i < W * H; i++) {
        speed[i] = 0.1 + 0.1 * unit();
        field[0][i] = field[1][i] = unit() - 0.5;
    }
    for (int r = 0; r < ROUNDS; r++) step(field[r & 1], field[~r & 1], speed, W, H);
    double energy = 0;
    for (int i = 0; i < W * H; i++) energy += field[0][i] * field[0][i];
    printf("%.5g\n", energy);
}
