// Computes Lennard-Jones forces with a cutoff in a periodic box.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { ROUNDS = 200 };

static uint32_t seed = 235;
static uint32_t next(void) { return (seed = seed * 1664525u + 1013904223u) >> 8; }
static double unit(void) { return next() / 16777216.0; }

enum { SIDE = 7, N = SIDE * SIDE * SIDE };
typedef struct { double position[3], force[3]; } Atom;

static double forces(Atom *atoms, int n, double box, double cutoff) {
    double energy = 0;
    for (int i = 0; i < n; i++) memset(atoms[i].force, 0, sizeof atoms[i].force);
    for (int i = 0; i < n; i++)
        for (int j = i + 1; j < n; j++) {
            double d[3], r2 = 0;
            for (int k = 0; k < 3; k++) {
                d[k] = atoms[i].position[k] - atoms[j].position[k];
                if (d[k] > box / 2) d[k] -= box;
                else if (d[k] < -box / 2) d[k] += box;
                r2 += d[k] * d[k];
            }
            if (r2 > cutoff * cutoff) continue;
            double inv6 = 1 / (r2 * r2 * r2), f = 24 * inv6 * (2 * inv6 - 1) / r2;
            energy += 4 * inv6 * (inv6 - 1);
            for (int k = 0; k < 3; k++) atoms[i].force[k] += f * d[k], atoms[j].force[k] -= f * d[k];
        }
    return energy;
}

int main(void) {
    static Atom atoms[N];
    for (int i = 0; i < N; i++)
        for (int k = 0, c = i; k < 3; k++, c /= SIDE) atoms[i].position[k] = 1.2 * (c % SIDE) + 0.1 * unit();
    double total = 0;
    for (int r = 0; r < ROUNDS; r++) {
        total += forces(atoms, N, 1.2 * SIDE, 2.5);
        for (int i = 0; i < N; i++)
            for (int k = 0; k < 3; k++) atoms[i].position[k] += 1e-5 * atoms[i].force[k];
    }
    printf("%.6g\n", total);
}
