// Trains a linear classifier by stochastic gradient descent with weight decay.
#include <math.h>
#include <stdint.h>
#include <stdio.h>

enum { ROUNDS = 86 };

static uint32_t seed = 459;
static uint32_t next(void) { return (seed = seed * 1664525u + 1013904223u) >> 8; }
static double unit(void) { return next() / 16777216.0; }

enum { ROWS = 1000, FEATURES = 100, CLASSES = 8 };

static float train(float (*w)[FEATURES], const float *x, int label, float rate) {
    float score[CLASSES], top = -1e30f, total = 0;
    for (int c = 0; c < CLASSES; c++) {
        score[c] = 0;
        for (int f = 0; f < FEATURES; f++) score[c] += w[c][f] * x[f];
        if (score[c] > top) top = score[c];
    }
    for (int c = 0; c < CLASSES; c++) total += score[c] = expf(score[c] - top);
    for (int c = 0; c < CLASSES; c++) {
        float gradient = score[c] / total - (c == label);
        for (int f = 0; f < FEATURES; f++) w[c][f] -= rate * (gradient * x[f] + 0.01f * w[c][f]);
    }
    return score[label] / total;
}

int main(void) {
    static float x[ROWS][FEATURES], w[CLASSES][FEATURES];
    static int label[ROWS];
    for (int i = 0; i < ROWS; i++) {
        label[i] = next() % CLASSES;
        for (int f = 0; f < FEATURES; f++) x[i][f] = unit() - 0.5 + 0.2 * (f % CLASSES == label[i]);
    }
    double confidence = 0;
    for (int r = 0; r < ROUNDS; r++)
        for (int i = 0; i < ROWS; i++) confidence += train(w, x[i], label[i], 0.01f);
    printf("%.6g\n", confidence);
}
