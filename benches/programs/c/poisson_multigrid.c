// Solves a two-dimensional Poisson problem with multigrid V-cycles and red-black smoothing.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define AT(grid, i, j) grid[(i) * (n + 1) + (j)]
#define AROUND(g, i, j) (AT(g, i - 1, j) + AT(g, i + 1, j) + AT(g, i, j - 1) + AT(g, i, j + 1))

static double *new_grid(int n) {
    double *g = calloc((size_t)(n + 1) * (n + 1), sizeof *g);
    if (!g) exit(1);
    return g;
}

static void smooth(double *u, const double *f, int n) {
    for (int pass = 0; pass < 4; pass++)
        for (int i = 1; i < n; i++)
            for (int j = 1 + (i + pass) % 2; j < n; j += 2) AT(u, i, j) = 0.25 * (AROUND(u, i, j) + AT(f, i, j));
}

static void v_cycle(double *u, const double *f, int n) {
    smooth(u, f, n);
    if (n == 2) return;
    int m = n / 2;
    double *r = new_grid(n), *coarse = new_grid(m), *error = new_grid(m);
    for (int i = 1; i < n; i++)
        for (int j = 1; j < n; j++) AT(r, i, j) = AT(f, i, j) + AROUND(u, i, j) - 4 * AT(u, i, j);
    for (int i = 1; i < m; i++)
        for (int j = 1; j < m; j++) coarse[i * (m + 1) + j] = 2 * AT(r, 2 * i, 2 * j) + 0.5 * AROUND(r, 2 * i, 2 * j);
    v_cycle(error, coarse, m);
    for (int i = 1; i < n; i++) {
        const double *above = error + i / 2 * (m + 1), *below = error + (i + 1) / 2 * (m + 1);
        for (int j = 1; j < n; j++)
            AT(u, i, j) += 0.25 * (above[j / 2] + above[(j + 1) / 2] + below[j / 2] + below[(j + 1) / 2]);
    }
    smooth(u, f, n);
    free(r);
    free(coarse);
    free(error);
}

int main(void) {
    int n = 256;
    double *u = new_grid(n), *f = new_grid(n), norm = 0;
    unsigned seed = 15;
    for (int charge = 0; charge < 40; charge++) {
        seed = seed * 1664525u + 1013904223u;
        AT(f, 1 + (seed >> 20) % (n - 1), 1 + (seed >> 8) % (n - 1)) += charge % 3 ? 1 : -1;
        for (int cycle = 0; cycle < 5; cycle++) v_cycle(u, f, n);
    }
    for (int i = 0; i < (n + 1) * (n + 1); i++) norm += u[i] * u[i];
    printf("%.3f\n", sqrt(norm));
    free(u);
    free(f);
    return 0;
}
