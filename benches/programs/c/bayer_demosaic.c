// Develops 12-bit Bayer frames: bilinear demosaicing, a fixed-point colour matrix and a gamma table.
#include <math.h>
#include <stdint.h>
#include <stdio.h>

enum { W = 800, H = 600 };
typedef struct { uint8_t r, g, b; } Pixel;
static uint16_t raw[H][W];
static Pixel image[H][W];
static uint8_t gamma_table[4096];
static const int matrix[3][3] = {{420, -120, -44}, {-70, 380, -54}, {-10, -140, 406}};

static uint8_t develop(const int row[3], int r, int g, int b) {
    int v = (row[0] * r + row[1] * g + row[2] * b) / 256;
    return gamma_table[v < 0 ? 0 : v > 4095 ? 4095 : v];
}

static void demosaic(void) {
    for (int y = 1; y < H - 1; y++)
        for (int x = 1; x < W - 1; x++) {
            int across = (raw[y][x - 1] + raw[y][x + 1]) >> 1, down = (raw[y - 1][x] + raw[y + 1][x]) >> 1;
            int corners = (raw[y - 1][x - 1] + raw[y - 1][x + 1] + raw[y + 1][x - 1] + raw[y + 1][x + 1]) >> 2;
            int r, g, b;
            switch ((y & 1) * 2 + (x & 1)) {
            case 0: r = raw[y][x]; g = (across + down) >> 1; b = corners; break;
            case 1: r = across; g = raw[y][x]; b = down; break;
            case 2: r = down; g = raw[y][x]; b = across; break;
            default: r = corners; g = (across + down) >> 1; b = raw[y][x]; break;
            }
            image[y][x] =
                (Pixel){develop(matrix[0], r, g, b), develop(matrix[1], r, g, b), develop(matrix[2], r, g, b)};
        }
}

int main(void) {
    uint32_t seed = 19, sum = 0;
    for (int i = 0; i < 4096; i++) gamma_table[i] = (uint8_t)(255 * pow(i / 4095.0, 1 / 2.2) + 0.5);
    for (int frame = 0; frame < 40; frame++) {
        for (int y = 0; y < H; y++)
            for (int x = 0; x < W; x++) {
                seed = seed * 1664525u + 1013904223u;
                raw[y][x] = (3 * x + 2 * y + 50 * frame + (seed >> 25)) & 4095;
            }
        demosaic();
        for (int y = 0; y < H; y++)
            for (int x = 0; x < W; x++) sum += image[y][x].r + 3 * image[y][x].g + 7 * image[y][x].b;
    }
    printf("%u\n", sum);
    return 0;
}
