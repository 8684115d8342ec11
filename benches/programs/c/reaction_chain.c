// Integrates a chain of saturating chemical reactions with the classical Runge-Kutta method.
#include <stdint.h>
#include <stdio.h>

enum { ROUNDS = 29000 };

static uint32_t seed = 515;
static uint32_t next(void) { return (seed = seed * 1664525u + 1013904223u) >> 8; }
static double unit(void) { return next() / 16777216.0; }

enum { SPECIES = 500 };
typedef struct { int n; double rate[SPECIES], feed; } Model;
typedef void Derivative(const void *context, const double *y, double *dy);

static void kinetics(const void *context, const double *y, double *dy) {
    const Model *m = context;
    double inflow = m->feed;
    for (int i = 0; i < m->n; i++) {
        double outflow = m->rate[i] * y[i] / (0.5 + y[i]);
        dy[i] = inflow - outflow - 0.01 * y[i];
        inflow = outflow;
    }
}

static void advance(Derivative *f, const void *context, double *y, int n, double h) {
    double k[4][SPECIES], trial[SPECIES];
    f(context, y, k[0]);
    for (int s = 1; s < 4; s++) {
        for (int i = 0; i < n; i++) trial[i] = y[i] + (s == 3 ? h : h / 2) * k[s - 1][i];
        f(context, trial, k[s]);
    }
    for (int i = 0; i < n; i++) y[i] += h / 6 * (k[0][i] + 2 * k[1][i] + 2 * k[2][i] + k[3][i]);
}

int main(void) {
    Model m = {.n = SPECIES - next() % 8, .feed = 0.7};
    double y[SPECIES], total = 0;
    for (int i = 0; i < m.n; i++) m.rate[i] = 1 + unit(), y[i] = unit();
    for (int r = 0; r < ROUNDS; r++) advance(kinetics, &m, y, m.n, 0.005);
    for (int i = 0; i < m.n; i++) total += y[i] * y[i];
    printf("%.6g\n", total);
}
