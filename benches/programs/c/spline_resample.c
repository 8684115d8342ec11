// Fits natural cubic splines on uneven knots and evaluates them on a regular grid.
#include <stdint.h>
#include <stdio.h>

enum { ROUNDS = 680 };

static uint32_t seed = 347;
static uint32_t next(void) { return (seed = seed * 1664525u + 1013904223u) >> 8; }
static double unit(void) { return next() / 16777216.0; }

enum { KNOTS = 2000, SAMPLES = 12000 };

static void fit(const double *x, const double *y, double *curve, double *work, int n) {
    curve[0] = work[0] = curve[n - 1] = 0;
    for (int i = 1; i < n - 1; i++) {
        double span = x[i + 1] - x[i - 1], s = (x[i] - x[i - 1]) / span, p = s * curve[i - 1] + 2;
        double bend = (y[i + 1] - y[i]) / (x[i + 1] - x[i]) - (y[i] - y[i - 1]) / (x[i] - x[i - 1]);
        curve[i] = (s - 1) / p;
        work[i] = (6 * bend / span - s * work[i - 1]) / p;
    }
    for (int i = n - 2; i >= 0; i--) curve[i] = curve[i] * curve[i + 1] + work[i];
}

int main(void) {
    static double x[KNOTS], y[KNOTS], curve[KNOTS], work[KNOTS];
    for (int i = 1; i < KNOTS; i++) x[i] = x[i - 1] + 0.5 + unit();
    double sum = 0;
    for (int r = 0; r < ROUNDS; r++) {
        for (int i = 0; i < KNOTS; i++) y[i] = unit();
        fit(x, y, curve, work, KNOTS);
        for (int s = 0, k = 0; s < SAMPLES; s++) {
            double at = x[KNOTS - 1] * s / SAMPLES;
            while (x[k + 1] < at) k++;
            double h = x[k + 1] - x[k], b = (at - x[k]) / h, a = 1 - b;
            double cubic = (a * a * a - a) * curve[k] + (b * b * b - b) * curve[k + 1];
            sum += a * y[k] + b * y[k + 1] + cubic * h * h / 6;
        }
    }
    printf("%.6g\n", sum);
}
