// Fits a GARCH(1,1) volatility model to daily returns by grid search on the log-likelihood.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct { double omega, alpha, beta; } Model;

static double gaussian(uint64_t *s) {
    double sum = -6;
    for (int i = 0; i < 12; i++) {
        *s = *s * 2862933555777941757u + 3037000493u;
        sum += (*s >> 40) / 16777216.0;
    }
    return sum;
}

static double log_likelihood(Model m, const double *returns, size_t n, double variance) {
    double sum = 0;
    for (size_t t = 0; t < n; t++) {
        double square = returns[t] * returns[t];
        sum += log(variance) + square / variance;
        variance = m.omega + m.alpha * square + m.beta * variance;
    }
    return -0.5 * sum;
}

int main(void) {
    size_t n = 3500;
    double *returns = malloc(n * sizeof *returns), variance = 1e-4, sample = 0, best = -HUGE_VAL;
    if (!returns) return 1;
    uint64_t seed = 42;
    for (size_t t = 0; t < n; t++) {
        returns[t] = sqrt(variance) * gaussian(&seed);
        variance = 4e-6 + 0.09 * returns[t] * returns[t] + 0.87 * variance;
        sample += returns[t] * returns[t] / n;
    }
    Model fit = {0};
    for (int a = 1; a <= 70; a++)
        for (int b = 0; b < 80; b++) {
            Model m = {.alpha = a * 0.0025, .beta = 0.7 + b * 0.0035};
            if (m.alpha + m.beta > 0.9993) break;
            m.omega = sample * (1 - m.alpha - m.beta);
            double score = log_likelihood(m, returns, n, sample);
            if (score > best) best = score, fit = m;
        }
    printf("%.4f %.4f %.1f\n", fit.alpha, fit.beta, best);
    free(returns);
    return 0;
}
