// Reconstructs a tomography slice by backprojecting rows with linear interpolation.
#include <math.h>
#include <stdint.h>
#include <stdio.h>

enum { ROUNDS = 10 };

static uint32_t seed = 543;
static uint32_t next(void) { return (seed = seed * 1664525u + 1013904223u) >> 8; }
static double unit(void) { return next() / 16777216.0; }

enum { SIDE = 160, ANGLES = 120, BINS = 240 };

static void backproject(float *image, int side, const float *row, int bins, float c, float s) {
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++) {
            float t = (x - side / 2) * c + (y - side / 2) * s + bins / 2;
            if (t < 0 || t >= bins - 1) continue;
            int bin = (int)t;
            image[y * side + x] += row[bin] + (t - bin) * (row[bin + 1] - row[bin]);
        }
}

int main(void) {
    static float image[SIDE * SIDE], raw[BINS], filtered[BINS];
    for (int r = 0; r < ROUNDS; r++)
        for (int a = 0; a < ANGLES; a++) {
            for (int i = 0; i < BINS; i++) raw[i] = unit();
            for (int i = 1; i < BINS - 1; i++) filtered[i] = raw[i] - 0.4f * (raw[i - 1] + raw[i + 1]);
            float angle = 3.14159265f * a / ANGLES;
            backproject(image, SIDE, filtered, BINS, cosf(angle), sinf(angle));
        }
    double sum = 0;
    for (int i = 0; i < SIDE * SIDE; i++) sum += image[i];
    printf("%.6g\n", sum);
}
