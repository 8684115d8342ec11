// Fits linear predictors to windowed speech frames by autocorrelation and Levinson recursion.
#include <stdint.h>
#include <stdio.h>

enum { ROUNDS = 11000 };

static uint32_t seed = 263;
static uint32_t next(void) { return (seed = seed * 1664525u + 1013904223u) >> 8; }

enum { FRAME = 320, ORDER = 16, LENGTH = 32000 };

static double levinson(const double *ac, double *coef, int order) {
    double error = ac[0], old[ORDER];
    for (int i = 0; i < order; i++) {
        double k = ac[i + 1];
        for (int j = 0; j < i; j++) k -= coef[j] * ac[i - j];
        k /= error;
        for (int j = 0; j < i; j++) old[j] = coef[j];
        for (int j = 0; j < i; j++) coef[j] -= k * old[i - 1 - j];
        coef[i] = k;
        error *= 1 - k * k;
    }
    return error;
}

int main(void) {
    static int16_t pcm[LENGTH];
    for (int i = 1; i < LENGTH; i++) pcm[i] = pcm[i - 1] * 7 / 8 + (int)(next() % 2001) - 1000;
    double total = 0;
    for (int r = 0; r < ROUNDS; r++) {
        const int16_t *in = pcm + next() % (LENGTH - FRAME);
        float frame[FRAME];
        double ac[ORDER + 1], coef[ORDER];
        for (int i = 0; i < FRAME; i++) {
            float t = 2.0f * i / (FRAME - 1) - 1;
            frame[i] = in[i] * (1 - t * t);
        }
        for (int lag = 0; lag <= ORDER; lag++) {
            ac[lag] = 0;
            for (int i = lag; i < FRAME; i++) ac[lag] += (double)frame[i] * frame[i - lag];
        }
        total += levinson(ac, coef, ORDER) / ac[0];
        total += coef[0];
    }
    printf("%.6g\n", total);
}
