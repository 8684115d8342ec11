// Factors symmetric positive definite matrices and sums the diagonals of the factors.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { ROUNDS = 60 };

static uint32_t seed = 11;
static uint32_t next(void) { return (seed = seed * 1664525u + 1013904223u) >> 8; }
static double unit(void) { return next() / 16777216.0; }

static int factor(int n, double a[n][n]) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++) {
            double s = a[i][j];
            for (int k = 0; k < j; k++) s -= a[i][k] * a[j][k];
            if (i == j && s <= 0) return -1;
            a[i][j] = i == j ? sqrt(s) : s / a[j][j];
        }
    return 0;
}

int main(void) {
    enum { N = 200 };
    static double base[N][N], work[N][N];
    for (int i = 0; i < N; i++)
        for (int j = 0; j <= i; j++) base[i][j] = base[j][i] = unit() - 0.5;
    double sum = 0;
    for (int r = 0; r < ROUNDS; r++) {
        memcpy(work, base, sizeof work);
        for (int i = 0; i < N; i++) work[i][i] += 20 + r * 0.1;
        if (factor(N, work)) return 1;
        for (int i = 0; i < N; i++) sum += work[i][i];
    }
    printf("%.6g\n", sum);
}
