// Transforms 8x8 image blocks with an integer DCT, quantizes them and estimates the coded size.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static int16_t basis[8][8];

static void transform_rows(const int16_t *in, int16_t *out, int shift) {
    for (int row = 0; row < 8; row++)
        for (int u = 0; u < 8; u++) {
            int32_t sum = 1 << (shift - 1);
            for (int x = 0; x < 8; x++) sum += basis[u][x] * in[row * 8 + x];
            out[u * 8 + row] = (int16_t)(sum >> shift);
        }
}

static int block_bits(const uint8_t *pixels, int stride, const uint16_t *quant) {
    int16_t block[64], half[64];
    for (int y = 0; y < 8; y++)
        for (int x = 0; x < 8; x++) block[y * 8 + x] = pixels[y * stride + x] - 128;
    transform_rows(block, half, 9);
    transform_rows(half, block, 15);
    int bits = 4;
    for (int i = 0; i < 64; i++)
        for (int level = (abs(block[i]) + quant[i] / 2) / quant[i]; level; level >>= 1) bits += 2;
    return bits;
}

int main(void) {
    int width = 1280, height = 720;
    uint8_t *plane = malloc(width * height);
    if (!plane) return 1;
    uint32_t seed = 101;
    for (int i = 0; i < width * height; i++) {
        seed = seed * 747796405u + 2891336453u;
        plane[i] = (i % width * (i / width) >> 7) % 220 + (seed >> 28);
    }
    for (int u = 0; u < 8; u++)
        for (int x = 0; x < 8; x++)
            basis[u][x] = (int16_t)lround((u ? 2048 : 1448) * cos((2 * x + 1) * u * 0.19634954085));
    long bits = 0;
    for (int scale = 1; scale <= 36; scale++) {
        uint16_t quant[64];
        for (int i = 0; i < 64; i++) quant[i] = 2 + scale * (3 + i / 8 + i % 8) / 4;
        for (int y = 0; y < height; y += 8)
            for (int x = 0; x < width; x += 8) bits += block_bits(plane + y * width + x, width, quant);
    }
    printf("%ld\n", bits);
    free(plane);
    return 0;
}
