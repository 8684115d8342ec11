// Computes a disparity map from a stereo pair by box-filtered absolute differences.
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    int width, height, disparities, radius, cost_cap;
} Matcher;

static void *checked_calloc(size_t count, size_t size) {
    void *p = calloc(count, size);
    if (!p) exit(1);
    return p;
}

static uint8_t random_byte(uint32_t *state) {
    *state = *state * 1103515245u + 12345u;
    return (uint8_t)(*state >> 23);
}

static void render_pair(const Matcher *m, int frame, uint8_t *left, uint8_t *right, uint8_t *truth, uint32_t *rng) {
    for (int i = 0; i < m->width * m->height; i++) right[i] = (uint8_t)(40 + random_byte(rng) / 2);
    for (int y = 0; y < m->height; y++) {
        for (int x = 0; x < m->width; x++) {
            int i = y * m->width + x, dx = x - 200 - 40 * frame, dy = y - m->height / 2;
            int d = dx * dx + dy * dy < 80 * 80 ? 52 : 6 + 30 * y / m->height;
            truth[i] = (uint8_t)d;
            left[i] = (uint8_t)((x >= d ? right[i - d] : 100) + random_byte(rng) % 25 - 12);
        }
    }
}

static void pixel_costs(const Matcher *m, const uint8_t *left, const uint8_t *right, int d, uint8_t *cost) {
    for (int y = 0; y < m->height; y++) {
        int row = y * m->width;
        for (int x = 0; x < d; x++) cost[row + x] = (uint8_t)m->cost_cap;
        for (int x = d; x < m->width; x++) {
            int diff = abs(left[row + x] - right[row + x - d]);
            cost[row + x] = (uint8_t)(diff < m->cost_cap ? diff : m->cost_cap);
        }
    }
}

static void box_filter(const Matcher *m, const uint8_t *cost, uint16_t *column, uint16_t *window) {
    int w = m->width, r = m->radius;
    for (int x = 0; x < w; x++) column[x] = 0;
    for (int y = 0; y < 2 * r; y++)
        for (int x = 0; x < w; x++) column[x] += cost[y * w + x];
    for (int y = r; y < m->height - r; y++) {
        for (int x = 0; x < w; x++) column[x] += cost[(y + r) * w + x];
        int sum = 0;
        for (int x = 0; x < 2 * r; x++) sum += column[x];
        for (int x = r; x < w - r; x++) {
            sum += column[x + r];
            window[y * w + x] = (uint16_t)sum;
            sum -= column[x - r];
        }
        for (int x = 0; x < w; x++) column[x] -= cost[(y - r) * w + x];
    }
}

static void match(const Matcher *m, const uint8_t *left, const uint8_t *right, uint8_t *disparity) {
    int pixels = m->width * m->height;
    uint8_t *cost = checked_calloc(pixels, 1);
    uint16_t *column = checked_calloc(m->width, sizeof *column);
    uint16_t *window = checked_calloc(pixels, sizeof *window), *best = checked_calloc(pixels, sizeof *best);
    for (int i = 0; i < pixels; i++) best[i] = USHRT_MAX;
    for (int d = 0; d < m->disparities; d++) {
        pixel_costs(m, left, right, d, cost);
        box_filter(m, cost, column, window);
        for (int i = 0; i < pixels; i++) {
            if (window[i] < best[i]) {
                best[i] = window[i];
                disparity[i] = (uint8_t)d;
            }
        }
    }
    free(cost);
    free(column);
    free(window);
    free(best);
}

int main(void) {
    const int frames = 4;
    Matcher m = {.width = 640, .height = 360, .disparities = 64, .radius = 3, .cost_cap = 40};
    int pixels = m.width * m.height;
    uint8_t *left = checked_calloc(pixels, 1), *right = checked_calloc(pixels, 1);
    uint8_t *truth = checked_calloc(pixels, 1), *disparity = checked_calloc(pixels, 1);

    uint32_t rng = 1838;
    long scored = 0, wrong = 0, squared_error = 0;
    for (int frame = 0; frame < frames; frame++) {
        render_pair(&m, frame, left, right, truth, &rng);
        match(&m, left, right, disparity);
        for (int y = m.radius; y < m.height - m.radius; y++) {
            for (int x = m.disparities; x < m.width - m.radius; x++) {
                int error = disparity[y * m.width + x] - truth[y * m.width + x];
                scored++;
                wrong += error != 0;
                squared_error += error * error;
            }
        }
    }
    printf("%ld of %ld pixels wrong, rms error %.4f\n", wrong, scored, sqrt((double)squared_error / scored));
    free(left);
    free(right);
    free(truth);
    free(disparity);
    return 0;
}
