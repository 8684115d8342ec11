// Finds the principal components of a covariance matrix with cyclic Jacobi rotations.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void rotate(double *x, double *y, double c, double s) {
    double old = *x;
    *x = c * old - s * *y;
    *y = s * old + c * *y;
}

static void diagonalize(int n, double a[n][n], double v[n][n]) {
    for (int sweep = 0, changed = 1; changed && sweep < 30; sweep++) {
        changed = 0;
        for (int p = 0; p < n - 1; p++)
            for (int q = p + 1; q < n; q++) {
                if (fabs(a[p][q]) < 1e-11) continue;
                double theta = (a[q][q] - a[p][p]) / (2 * a[p][q]);
                double t = copysign(1, theta) / (fabs(theta) + sqrt(theta * theta + 1));
                double c = 1 / sqrt(t * t + 1), s = t * c;
                for (int k = 0; k < n; k++) rotate(&a[k][p], &a[k][q], c, s);
                for (int k = 0; k < n; k++) rotate(&a[p][k], &a[q][k], c, s);
                for (int k = 0; k < n; k++) rotate(&v[p][k], &v[q][k], c, s);
                changed = 1;
            }
    }
}

int main(void) {
    int n = 220, samples = 400, top = 0;
    double(*a)[n] = calloc(n, sizeof *a), (*v)[n] = calloc(n, sizeof *v), x[n];
    if (!a || !v) return 1;
    unsigned seed = 8;
    for (int s = 0; s < samples; s++) {
        for (int i = 0; i < n; i++) {
            seed = seed * 22695477u + 1;
            x[i] = (seed >> 16) / 32768.0 - 1 + (i ? 0.6 * x[i - 1] : 0);
        }
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++) a[i][j] += x[i] * x[j] / samples;
    }
    for (int i = 0; i < n; i++) v[i][i] = 1;
    diagonalize(n, a, v);
    double loading = 0;
    for (int i = 1; i < n; i++)
        if (a[i][i] > a[top][top]) top = i;
    for (int i = 0; i < n; i++) loading += fabs(v[top][i]);
    printf("%.4f %.3f\n", a[top][top], loading);
    free(a);
    free(v);
    return 0;
}
