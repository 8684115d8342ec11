// Develops 12-bit Bayer frames into 8-bit RGB: defect repair, demosaicing, colour matrix and tone curve.
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define FRAMES 36

typedef struct {
    size_t width, height;
    uint16_t *data;
} Mosaic;
typedef struct {
    uint8_t r, g, b;
} Pixel;

static int clamp(int v, int lo, int hi) { return v < lo ? lo : v > hi ? hi : v; }

static size_t repair_hot_pixels(Mosaic *m) {
    size_t repaired = 0, w = m->width;
    for (size_t y = 2; y + 2 < m->height; y++)
        for (size_t x = 2; x + 2 < w; x++) {
            size_t i = y * w + x;
            int around = (m->data[i - 2] + m->data[i + 2] + m->data[i - 2 * w] + m->data[i + 2 * w]) >> 2;
            if (m->data[i] > around + 900) {
                m->data[i] = (uint16_t)around;
                repaired++;
            }
        }
    return repaired;
}

static void develop(const Mosaic *m, int matrix[3][3], const uint8_t *tone, Pixel *out) {
    ptrdiff_t w = (ptrdiff_t)m->width;
    for (size_t y = 1; y + 1 < m->height; y++)
        for (size_t x = 1; x + 1 < m->width; x++) {
            const uint16_t *p = m->data + y * m->width + x;
            int across = (p[-1] + p[1]) / 2, down = (p[-w] + p[w]) / 2, c[3], v[3];
            if ((x ^ y) & 1) {
                c[0] = y & 1 ? down : across;
                c[1] = *p;
                c[2] = y & 1 ? across : down;
            } else {
                int diagonal = (p[-w - 1] + p[-w + 1] + p[w - 1] + p[w + 1]) / 4;
                c[0] = y & 1 ? diagonal : *p;
                c[1] = abs(p[-1] - p[1]) < abs(p[-w] - p[w]) ? across : down;
                c[2] = y & 1 ? *p : diagonal;
            }
            for (int k = 0; k < 3; k++)
                v[k] = clamp((matrix[k][0] * c[0] + matrix[k][1] * c[1] + matrix[k][2] * c[2]) / 256, 0, 4095);
            out[y * m->width + x] = (Pixel){tone[v[0]], tone[v[1]], tone[v[2]]};
        }
}

int main(void) {
    Mosaic m = {960, 640, NULL};
    size_t count = m.width * m.height, repaired = 0;
    m.data = malloc(count * sizeof *m.data);
    Pixel *image = calloc(count, sizeof *image);
    if (!m.data || !image) return 1;
    uint8_t tone[4096];
    for (int i = 0; i < 4096; i++) tone[i] = (uint8_t)(255.5 * sqrt(i / 4095.0));
    uint32_t seed = 35;
    uint64_t checksum = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        for (size_t i = 0; i < count; i++) {
            seed = seed * 69069 + 1;
            m.data[i] = (uint16_t)(seed >> 20 == 0 ? 4095 : 300 + i % 960 * 2 + (i >> 10) + (seed >> 25));
        }
        int matrix[3][3] = {{420 + frame, -120, -44}, {-60, 380, -64}, {10, -150, 396 - frame}};
        repaired += repair_hot_pixels(&m);
        develop(&m, matrix, tone, image);
        uint64_t luma = 0;
        for (size_t i = 0; i < count; i++) luma += 77 * image[i].r + 150 * image[i].g + 29 * image[i].b;
        checksum = checksum * 1000003 + luma;
    }
    printf("hot pixels %zu\nchecksum %016llx\n", repaired, (unsigned long long)checksum);
    free(m.data);
    free(image);
    return 0;
}
