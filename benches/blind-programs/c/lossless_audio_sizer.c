// Picks the best linear predictor and Rice parameter for each block of audio and totals the compressed size.
#include <math.h>
#include <stdint.h>
#include <stdio.h>

#define BLOCK 4096
#define MAX_ORDER 12
#define BLOCKS 700

static void autocorrelate(const int32_t *pcm, double *r) {
    static double windowed[BLOCK];
    for (int i = 0; i < BLOCK; ++i) {
        double t = (2.0 * i - BLOCK) / BLOCK;
        windowed[i] = pcm[i] * (1 - t * t);
    }
    for (int lag = 0; lag <= MAX_ORDER; ++lag) {
        r[lag] = 0;
        for (int i = lag; i < BLOCK; ++i) r[lag] += windowed[i] * windowed[i - lag];
    }
}

static void levinson(const double *r, int32_t quantized[][MAX_ORDER]) {
    double a[MAX_ORDER] = {0}, old[MAX_ORDER], error = r[0];
    for (int m = 0; m < MAX_ORDER; ++m) {
        double k = r[m + 1];
        for (int j = 0; j < m; ++j) k -= a[j] * r[m - j], old[j] = a[j];
        k /= error;
        for (int j = 0; j < m; ++j) a[j] -= k * old[m - 1 - j];
        a[m] = k;
        error *= 1 - k * k;
        for (int j = 0; j <= m; ++j) quantized[m][j] = (int32_t)lrint(a[j] * 1024);
    }
}

static void residuals(const int32_t *pcm, const int32_t *coef, int order, uint32_t *folded) {
    for (int i = order; i < BLOCK; ++i) {
        int64_t guess = 0;
        for (int j = 0; j < order; ++j) guess += (int64_t)coef[j] * pcm[i - 1 - j];
        int32_t e = pcm[i] - (int32_t)(guess >> 10);
        folded[i - order] = e < 0 ? (uint32_t)(-2 * e - 1) : (uint32_t)(2 * e);
    }
}

static uint32_t rice_bits(const uint32_t *folded, int n) {
    uint32_t best = UINT32_MAX;
    for (unsigned k = 4; k < 12; ++k) {
        uint32_t bits = 0;
        for (int i = 0; i < n; ++i) bits += (folded[i] >> k) + 1 + k;
        if (bits < best) best = bits;
    }
    return best;
}

int main(void) {
    static int32_t pcm[BLOCK];
    static uint32_t folded[BLOCK];
    uint32_t seed = 44100, checksum = 0;
    unsigned long total = 0, orders = 0;
    int32_t y1 = 0, y2 = 0;
    for (int b = 0; b < BLOCKS; ++b) {
        for (int i = 0; i < BLOCK; ++i) {
            seed = seed * 196314165u + 907633515u;
            int32_t y = (y1 * (300 + b % 170) - y2 * 240) / 256 + (int32_t)(seed >> 23) - 256;
            y2 = y1, y1 = y;
            pcm[i] = y + (int32_t)(seed >> 12 & 127) * (b % 4);
        }
        double r[MAX_ORDER + 1];
        int32_t coef[MAX_ORDER][MAX_ORDER];
        autocorrelate(pcm, r);
        levinson(r, coef);
        uint32_t best = UINT32_MAX, best_order = 0;
        for (int order = 2; order <= MAX_ORDER; order += 2) {
            residuals(pcm, coef[order - 1], order, folded);
            uint32_t bits = rice_bits(folded, BLOCK - order) + 28 * order;
            if (bits < best) best = bits, best_order = order;
        }
        total += best, orders += best_order;
        checksum = (checksum << 5 | checksum >> 27) ^ best;
    }
    printf("bytes %lu\nmean order %.2f\nchecksum %08x\n", total / 8, (double)orders / BLOCKS, checksum);
    return 0;
}
