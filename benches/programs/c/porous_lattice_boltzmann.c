// Computes the permeability of a random porous medium with a D2Q9 lattice Boltzmann solver.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define Q 9

static const int CX[Q] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
static const int CY[Q] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
static const int OPPOSITE[Q] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
static const double WEIGHT[Q] = {4.0 / 9, 1.0 / 9, 1.0 / 9, 1.0 / 9, 1.0 / 9, 1.0 / 36, 1.0 / 36, 1.0 / 36, 1.0 / 36};

typedef struct {
    int nx, ny;
    double tau, body_force;
    bool *solid;
    double *f, *f_next;
} Lattice;

static int random_int(uint32_t *state, int bound) {
    *state = (uint32_t)((uint64_t)*state * 48271 % 2147483647);
    return (int)(*state % (uint32_t)bound);
}

static int wrap(int i, int n) {
    return i < 0 ? i + n : i >= n ? i - n : i;
}

static void place_grains(Lattice *l, int grains, uint32_t seed) {
    for (int g = 0; g < grains; g++) {
        int cx = random_int(&seed, l->nx), cy = random_int(&seed, l->ny);
        int radius = 2 + random_int(&seed, 4);
        for (int dy = -radius; dy <= radius; dy++)
            for (int dx = -radius; dx <= radius; dx++)
                if (dx * dx + dy * dy <= radius * radius)
                    l->solid[wrap(cy + dy, l->ny) * l->nx + wrap(cx + dx, l->nx)] = true;
    }
}

static double equilibrium(int q, double density, double ux, double uy) {
    double along = CX[q] * ux + CY[q] * uy;
    return WEIGHT[q] * density * (1.0 + 3.0 * along + 4.5 * along * along - 1.5 * (ux * ux + uy * uy));
}

static void collide(Lattice *l) {
    int cells = l->nx * l->ny;
    double omega = 1.0 / l->tau;
    for (int c = 0; c < cells; c++) {
        if (l->solid[c]) continue;
        double density = 0.0, px = 0.0, py = 0.0;
        for (int q = 0; q < Q; q++) {
            double population = l->f[q * cells + c];
            density += population;
            px += CX[q] * population;
            py += CY[q] * population;
        }
        double ux = (px + l->tau * l->body_force) / density, uy = py / density;
        for (int q = 0; q < Q; q++)
            l->f[q * cells + c] += omega * (equilibrium(q, density, ux, uy) - l->f[q * cells + c]);
    }
}

static void stream(Lattice *l) {
    int cells = l->nx * l->ny;
    for (int q = 0; q < Q; q++) {
        for (int y = 0; y < l->ny; y++) {
            int source_row = wrap(y - CY[q], l->ny) * l->nx;
            for (int x = 0; x < l->nx; x++) {
                int c = y * l->nx + x, source = source_row + wrap(x - CX[q], l->nx);
                l->f_next[q * cells + c] =
                    l->solid[source] ? l->f[OPPOSITE[q] * cells + c] : l->f[q * cells + source];
            }
        }
    }
    double *previous = l->f;
    l->f = l->f_next;
    l->f_next = previous;
}

int main(void) {
    const int steps = 600;
    Lattice l = {.nx = 130, .ny = 70, .tau = 0.95, .body_force = 1e-5};
    int cells = l.nx * l.ny;
    l.solid = calloc(cells, sizeof *l.solid);
    l.f = malloc(sizeof(double) * Q * cells);
    l.f_next = malloc(sizeof(double) * Q * cells);
    if (!l.solid || !l.f || !l.f_next) return 1;
    place_grains(&l, 55, 1988);
    for (int q = 0; q < Q; q++)
        for (int c = 0; c < cells; c++) l.f[q * cells + c] = WEIGHT[q];

    for (int step = 0; step < steps; step++) {
        collide(&l);
        stream(&l);
    }

    int pores = 0;
    double flux = 0.0, viscosity = (l.tau - 0.5) / 3.0;
    for (int c = 0; c < cells; c++) {
        if (l.solid[c]) continue;
        pores++;
        flux += 0.5 * l.body_force;
        for (int q = 0; q < Q; q++) flux += CX[q] * l.f[q * cells + c];
    }
    printf("porosity %.4f, permeability %.4f\n", (double)pores / cells, viscosity * flux / cells / l.body_force);
    free(l.solid);
    free(l.f);
    free(l.f_next);
    return 0;
}
