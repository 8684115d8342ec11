// Applies a multi-level integer 5/3 wavelet to an image and measures the coefficients.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 340 };

static uint32_t seed = 487;
static uint32_t next(void) { return (seed = seed * 1664525u + 1013904223u) >> 8; }

enum { SIDE = 256 };

static void lift(int32_t *line, int n, int stride) {
    int32_t low[SIDE / 2], high[SIDE / 2];
    int half = n / 2;
    for (int i = 0; i < half; i++) {
        int right = i + 1 < half ? 2 * i + 2 : 2 * i;
        high[i] = line[(2 * i + 1) * stride] - ((line[2 * i * stride] + line[right * stride]) >> 1);
    }
    for (int i = 0; i < half; i++) low[i] = line[2 * i * stride] + ((high[i ? i - 1 : 0] + high[i] + 2) >> 2);
    for (int i = 0; i < half; i++) line[i * stride] = low[i], line[(half + i) * stride] = high[i];
}

int main(void) {
    enum { PITCH = SIDE + 8 };
    static uint8_t image[SIDE * PITCH];
    static int32_t plane[SIDE * PITCH];
    for (int i = 0; i < SIDE * PITCH; i++) image[i] = i % PITCH / 2 + next() % 64;
    uint64_t sum = 0;
    for (int r = 0; r < ROUNDS; r++) {
        image[next() % sizeof image] ^= 0x55;
        for (int i = 0; i < SIDE * PITCH; i++) plane[i] = image[i] - 128;
        for (int n = SIDE; n >= 16; n /= 2) {
            for (int y = 0; y < n; y++) lift(plane + y * PITCH, n, 1);
            for (int x = 0; x < n; x++) lift(plane + x, n, PITCH);
        }
        for (int i = 0; i < SIDE * PITCH; i++) sum += abs(plane[i]);
    }
    printf("%llu\n", (unsigned long long)sum);
}
