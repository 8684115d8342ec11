// Computes bit rate and PSNR of a fixed-point 8x8 DCT image coder over a range of quantizers.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { BLOCK = 8, BASIS_BITS = 12, MAX_LEVEL = 255 };

typedef struct {
    int width, height;
    uint8_t *pixels;
} Image;

typedef struct {
    int16_t forward[BLOCK][BLOCK], inverse[BLOCK][BLOCK];
    int step[BLOCK * BLOCK];
    unsigned histogram[2 * MAX_LEVEL + 1];
} Coder;

static int clamp(int v, int low, int high) {
    return v < low ? low : v > high ? high : v;
}

static void paint(Image *image, uint32_t seed) {
    for (int y = 0; y < image->height; y++) {
        for (int x = 0; x < image->width; x++) {
            seed = seed * 22695477u + 1u;
            int rings = abs((x * x + 2 * y * y) / 700 % 128 - 64);
            int tiles = (x / 45 + y / 37) % 3 * 50;
            image->pixels[y * image->width + x] = (uint8_t)(30 + rings + tiles + (seed >> 28));
        }
    }
}

static void init_coder(Coder *coder, int coarseness) {
    const double pi = acos(-1.0);
    *coder = (Coder){0};
    for (int u = 0; u < BLOCK; u++) {
        for (int x = 0; x < BLOCK; x++) {
            double basis = sqrt((u ? 2.0 : 1.0) / BLOCK) * cos((2 * x + 1) * u * pi / (2 * BLOCK));
            coder->forward[u][x] = coder->inverse[x][u] = (int16_t)lround(basis * (1 << BASIS_BITS));
            coder->step[u * BLOCK + x] = 4 + coarseness * (2 + u + x) / 4;
        }
    }
}

// Transforms the rows and transposes, so two passes make the 2-D transform.
static void transform_pass(int16_t basis[BLOCK][BLOCK], const int16_t *in, int16_t *out) {
    for (int row = 0; row < BLOCK; row++) {
        for (int u = 0; u < BLOCK; u++) {
            int32_t sum = 1 << (BASIS_BITS - 1);
            for (int x = 0; x < BLOCK; x++) sum += basis[u][x] * in[row * BLOCK + x];
            out[u * BLOCK + row] = (int16_t)(sum >> BASIS_BITS);
        }
    }
}

static int code_block(Coder *coder, const uint8_t *source, int stride) {
    int16_t block[BLOCK * BLOCK], scratch[BLOCK * BLOCK];
    for (int y = 0; y < BLOCK; y++)
        for (int x = 0; x < BLOCK; x++) block[y * BLOCK + x] = (int16_t)(source[y * stride + x] - 128);
    transform_pass(coder->forward, block, scratch);
    transform_pass(coder->forward, scratch, block);
    for (int i = 0; i < BLOCK * BLOCK; i++) {
        int level = clamp((abs(block[i]) + coder->step[i] / 3) / coder->step[i], 0, MAX_LEVEL);
        if (block[i] < 0) level = -level;
        coder->histogram[level + MAX_LEVEL]++;
        block[i] = (int16_t)(level * coder->step[i]);
    }
    transform_pass(coder->inverse, block, scratch);
    transform_pass(coder->inverse, scratch, block);
    int error = 0;
    for (int y = 0; y < BLOCK; y++) {
        for (int x = 0; x < BLOCK; x++) {
            int diff = clamp(block[y * BLOCK + x] + 128, 0, 255) - source[y * stride + x];
            error += diff * diff;
        }
    }
    return error;
}

static double entropy(const unsigned *histogram, int bins, double total) {
    double bits = 0.0;
    for (int i = 0; i < bins; i++)
        if (histogram[i]) bits -= histogram[i] / total * log2(histogram[i] / total);
    return bits;
}

int main(void) {
    Image image = {1024, 768, NULL};
    image.pixels = malloc((size_t)image.width * image.height);
    if (!image.pixels) return 1;
    paint(&image, 1992);

    const int settings = 30;
    double area = (double)image.width * image.height, rate = 0.0, psnr = 0.0;
    for (int coarseness = 1; coarseness <= settings; coarseness++) {
        Coder coder;
        init_coder(&coder, coarseness);
        int64_t error = 0;
        for (int y = 0; y < image.height; y += BLOCK)
            for (int x = 0; x < image.width; x += BLOCK)
                error += code_block(&coder, image.pixels + y * image.width + x, image.width);
        rate += entropy(coder.histogram, 2 * MAX_LEVEL + 1, area);
        psnr += 10.0 * log10(255.0 * 255.0 * area / (double)error);
    }
    printf("mean rate %.4f bit/pixel, mean PSNR %.3f dB\n", rate / settings, psnr / settings);
    free(image.pixels);
    return 0;
}
