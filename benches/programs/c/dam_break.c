// Solves the one-dimensional shallow water equations with a finite-volume HLL scheme.
#include <math.h>
#include <stdio.h>

#define CELLS 3000
static const double G = 9.81;
struct cell { double depth, discharge; };
static struct cell water[CELLS + 2], flux[CELLS + 1];

static struct cell physical_flux(struct cell c) {
    return (struct cell){c.discharge, c.discharge * c.discharge / c.depth + 0.5 * G * c.depth * c.depth};
}

static struct cell hll(struct cell l, struct cell r, double *fastest) {
    double ul = l.discharge / l.depth, ur = r.discharge / r.depth;
    double cl = sqrt(G * l.depth), cr = sqrt(G * r.depth);
    double sl = fmin(ul - cl, ur - cr), sr = fmax(ul + cl, ur + cr);
    *fastest = fmax(*fastest, fmax(-sl, sr));
    struct cell fl = physical_flux(l), fr = physical_flux(r);
    if (sl >= 0) return fl;
    if (sr <= 0) return fr;
    return (struct cell){
        (sr * fl.depth - sl * fr.depth + sl * sr * (r.depth - l.depth)) / (sr - sl),
        (sr * fl.discharge - sl * fr.discharge + sl * sr * (r.discharge - l.discharge)) / (sr - sl)};
}

int main(void) {
    unsigned seed = 3;
    for (int i = 1; i <= CELLS; i++) {
        seed = seed * 1103515245u + 12345u;
        water[i].depth = (i < CELLS / 3 ? 8.0 : 0.5) + (seed >> 16) * 1e-6;
    }
    double elapsed = 0, moment = 0;
    for (int step = 0; step < 4000; step++) {
        water[0] = (struct cell){water[1].depth, -water[1].discharge};
        water[CELLS + 1] = (struct cell){water[CELLS].depth, -water[CELLS].discharge};
        double fastest = 0;
        for (int i = 0; i <= CELLS; i++) flux[i] = hll(water[i], water[i + 1], &fastest);
        double dt = 0.8 / fastest;
        for (int i = 1; i <= CELLS; i++) {
            water[i].depth -= dt * (flux[i].depth - flux[i - 1].depth);
            water[i].discharge -= dt * (flux[i].discharge - flux[i - 1].discharge);
        }
        elapsed += dt;
    }
    for (int i = 1; i <= CELLS; i++) moment += water[i].depth * i / CELLS;
    printf("%.2f %.1f\n", elapsed, moment);
    return 0;
}
