// Finds the sag and peak bar force of a space-frame roof under snow loads with matrix-free conjugate gradients.
#include <math.h>
#include <stdio.h>
#include <string.h>

#define BAYS 24
#define NODES (2 * BAYS * BAYS)
#define DOFS (3 * NODES)
#define LOAD_CASES 20

struct bar {
    int a, b;
    double axis[3], stiffness;
};
static struct bar bars[NODES * 8];
static int bar_count;
static double position[NODES][3];
static char supported[NODES];

static double axial_force(const struct bar *bar, const double *u) {
    double stretch = 0;
    for (int k = 0; k < 3; k++) stretch += bar->axis[k] * (u[3 * bar->b + k] - u[3 * bar->a + k]);
    return bar->stiffness * stretch;
}

static void apply_stiffness(const double *u, double *f) {
    memset(f, 0, DOFS * sizeof *f);
    for (int i = 0; i < bar_count; i++) {
        double force = axial_force(&bars[i], u);
        for (int k = 0; k < 3; k++) {
            f[3 * bars[i].a + k] -= force * bars[i].axis[k];
            f[3 * bars[i].b + k] += force * bars[i].axis[k];
        }
    }
    for (int n = 0; n < NODES; n++)
        if (supported[n]) f[3 * n] = f[3 * n + 1] = f[3 * n + 2] = 0;
}

static double dot(const double *a, const double *b, int n) {
    double s = 0;
    while (n--) s += *a++ * *b++;
    return s;
}

static void solve(double *residual, double *u) {
    static double dir[DOFS], kdir[DOFS];
    for (int i = 0; i < DOFS; i++) u[i] = 0, dir[i] = residual[i];
    double norm = dot(residual, residual, DOFS), goal = norm * 1e-20;
    for (int iter = 0; iter < 3000 && norm > goal; iter++) {
        apply_stiffness(dir, kdir);
        double alpha = norm / dot(dir, kdir, DOFS), previous = norm;
        for (int i = 0; i < DOFS; i++) u[i] += alpha * dir[i], residual[i] -= alpha * kdir[i];
        norm = dot(residual, residual, DOFS);
        for (int i = 0; i < DOFS; i++) dir[i] = residual[i] + norm / previous * dir[i];
    }
}

int main(void) {
    for (int n = 0; n < NODES; n++) {
        int layer = n % 2, col = n / 2 % BAYS, row = n / 2 / BAYS;
        position[n][0] = 2 * col + layer, position[n][1] = 2 * row + layer, position[n][2] = 1.5 * layer;
        supported[n] = !layer && (col % (BAYS - 1) == 0 || row % (BAYS - 1) == 0);
        for (int m = 0; m < n; m++) {
            struct bar bar = {m, n, {0}, 0};
            for (int k = 0; k < 3; k++) bar.axis[k] = position[n][k] - position[m][k];
            double length = sqrt(dot(bar.axis, bar.axis, 3));
            if (length > 2.1) continue;
            for (int k = 0; k < 3; k++) bar.axis[k] /= length;
            bar.stiffness = 4.2e5 / length;
            bars[bar_count++] = bar;
        }
    }
    unsigned seed = 77;
    double sag = 0, peak = 0, checksum = 0;
    for (int c = 0; c < LOAD_CASES; c++) {
        double load[DOFS] = {0}, u[DOFS];
        for (int n = 1; n < NODES; n += 2) {
            seed = seed * 22695477u + 1;
            load[3 * n + 2] = -1.0 - (seed >> 24) / 64.0;
        }
        solve(load, u);
        for (int n = 0; n < NODES; n++) sag = fmax(sag, -u[3 * n + 2]);
        for (int i = 0; i < bar_count; i++) peak = fmax(peak, fabs(axial_force(&bars[i], u)));
        checksum += dot(u, u, DOFS);
    }
    printf("bars %d\nsag %.4f m, peak force %.1f kN\nchecksum %.4f\n", bar_count, sag, peak, checksum);
    return 0;
}
