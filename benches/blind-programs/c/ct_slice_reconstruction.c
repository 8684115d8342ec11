// Reconstructs CT slices of a log with knots from parallel-beam projections by filtered back-projection.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define PI 3.14159265f
#define SLICES 5
enum { SIZE = 256, BINS = 384, VIEWS = 240, DISCS = 7 };

typedef struct {
    float x, y, radius, density;
} Disc;

static float random_unit(unsigned *state) {
    *state = *state * 747796405u + 2891336453u;
    return (*state >> 16) / 65536.0f;
}

static void project(const Disc *discs, float c, float s, float *row) {
    for (int b = 0; b < BINS; b++) {
        row[b] = 0;
        for (int d = 0; d < DISCS; d++) {
            float offset = b - BINS / 2 - (discs[d].x * c + discs[d].y * s);
            float chord = discs[d].radius * discs[d].radius - offset * offset;
            if (chord > 0) row[b] += 2 * discs[d].density * sqrtf(chord);
        }
    }
}

static void ramp_filter(const float *in, const float *kernel, float *out, int n) {
    for (int i = 0; i < n; i++) {
        float sum = 0;
        for (int j = 0; j < n; j++) sum += in[j] * kernel[abs(i - j)];
        out[i] = sum;
    }
}

static void back_project(float *image, const float *row, float c, float s) {
    for (int y = 0; y < SIZE; y++)
        for (int x = 0; x < SIZE; x++) {
            float t = (x - SIZE / 2) * c + (y - SIZE / 2) * s + BINS / 2;
            int bin = (int)t;
            float frac = t - bin;
            image[y * SIZE + x] += (row[bin] * (1 - frac) + row[bin + 1] * frac) * (PI / VIEWS);
        }
}

int main(void) {
    float kernel[BINS], row[BINS], sharp[BINS];
    for (int i = 0; i < BINS; i++) kernel[i] = -2 / (PI * PI * (4.0f * i * i - 1));
    unsigned seed = 1971;
    double checksum = 0;
    for (int slice = 0; slice < SLICES; slice++) {
        Disc discs[DISCS] = {{0, 0, 110, 0.5f}};
        for (int d = 1; d < DISCS; d++) {
            discs[d].x = 120 * random_unit(&seed) - 60;
            discs[d].y = 120 * random_unit(&seed) - 60;
            discs[d].radius = 4 + 14 * random_unit(&seed);
            discs[d].density = 0.4f;
        }
        float *image = calloc(SIZE * SIZE, sizeof(float));
        if (!image) return 1;
        for (int v = 0; v < VIEWS; v++) {
            float c = cosf(v * PI / VIEWS), s = sinf(v * PI / VIEWS);
            project(discs, c, s, row);
            ramp_filter(row, kernel, sharp, BINS);
            back_project(image, sharp, c, s);
        }
        double mass = 0;
        for (int i = 0; i < SIZE * SIZE; i++) mass += image[i], checksum += image[i] * image[i];
        printf("slice %d mean density %.3f\n", slice, mass / (SIZE * SIZE));
        free(image);
    }
    printf("checksum %.3e\n", checksum);
    return 0;
}
