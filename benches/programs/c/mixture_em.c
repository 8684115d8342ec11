// Fits a Gaussian mixture with diagonal covariances by expectation-maximization.
#include <math.h>
#include <stdio.h>

enum { POINTS = 8000, DIM = 12, K = 8 };
struct component { double weight, mean[DIM], variance[DIM]; };
static float data[POINTS][DIM];
static double share[POINTS][K];

static double expectation(const struct component *c) {
    double constant[K], likelihood = 0;
    for (int k = 0; k < K; k++) {
        constant[k] = log(c[k].weight);
        for (int d = 0; d < DIM; d++) constant[k] -= 0.5 * log(c[k].variance[d]);
    }
    for (int i = 0; i < POINTS; i++) {
        double total = 0;
        for (int k = 0; k < K; k++) {
            double distance = 0;
            for (int d = 0; d < DIM; d++) distance += pow(data[i][d] - c[k].mean[d], 2) / c[k].variance[d];
            total += share[i][k] = exp(constant[k] - 0.5 * distance);
        }
        for (int k = 0; k < K; k++) share[i][k] /= total;
        likelihood += log(total);
    }
    return likelihood / POINTS;
}

static void maximization(struct component *c, int k) {
    double mass = 0, first[DIM] = {0}, second[DIM] = {0};
    for (int i = 0; i < POINTS; i++) {
        mass += share[i][k];
        for (int d = 0; d < DIM; d++) {
            first[d] += share[i][k] * data[i][d];
            second[d] += share[i][k] * data[i][d] * data[i][d];
        }
    }
    c->weight = mass / POINTS;
    for (int d = 0; d < DIM; d++) {
        c->mean[d] = first[d] / mass;
        c->variance[d] = second[d] / mass - c->mean[d] * c->mean[d] + 1e-3;
    }
}

int main(void) {
    unsigned seed = 31;
    for (int i = 0; i < POINTS; i++)
        for (int d = 0; d < DIM; d++) {
            seed = seed * 1664525u + 1013904223u;
            data[i][d] = (i % K * (d + 3) % 11) * 0.3f + (seed >> 16) / 16384.0f;
        }
    struct component model[K];
    for (int k = 0; k < K; k++) {
        model[k].weight = 1.0 / K;
        for (int d = 0; d < DIM; d++) model[k].mean[d] = data[k][d], model[k].variance[d] = 2;
    }
    double likelihood = 0;
    for (int iteration = 0; iteration < 80; iteration++) {
        likelihood += expectation(model);
        for (int k = 0; k < K; k++) maximization(&model[k], k);
    }
    printf("%.2f\n", likelihood);
    return 0;
}
