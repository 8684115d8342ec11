// Computes a circular dam break in a walled basin with a Rusanov finite-volume scheme.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    int nx, ny, steps;
    double cell_size, gravity, courant;
} Basin;

typedef struct {
    double h, hu, hv;
} State;

static double uniform(uint32_t *seed) {
    *seed = *seed * 1664525u + 1013904223u;
    return (*seed >> 8) / 16777216.0;
}

static State transposed(State q) {
    return (State){q.h, q.hv, q.hu};
}

static State rusanov_flux(State l, State r, double g) {
    double ul = l.hu / l.h, ur = r.hu / r.h;
    double speed = fmax(fabs(ul) + sqrt(g * l.h), fabs(ur) + sqrt(g * r.h));
    State f;
    f.h = 0.5 * (l.hu + r.hu - speed * (r.h - l.h));
    f.hu = 0.5 * (l.hu * ul + r.hu * ur + 0.5 * g * (l.h * l.h + r.h * r.h) - speed * (r.hu - l.hu));
    f.hv = 0.5 * (l.hv * ul + r.hv * ur - speed * (r.hv - l.hv));
    return f;
}

static void reflect_at_walls(const Basin *b, State *q) {
    int w = b->nx + 2;
    for (int j = 1; j <= b->ny; j++) {
        State left = q[j * w + 1], right = q[j * w + b->nx];
        q[j * w] = (State){left.h, -left.hu, left.hv};
        q[j * w + b->nx + 1] = (State){right.h, -right.hu, right.hv};
    }
    for (int i = 1; i <= b->nx; i++) {
        State low = q[w + i], high = q[b->ny * w + i];
        q[i] = (State){low.h, low.hu, -low.hv};
        q[(b->ny + 1) * w + i] = (State){high.h, high.hu, -high.hv};
    }
}

static double stable_time_step(const Basin *b, const State *q) {
    double fastest = 0.0;
    for (int j = 1; j <= b->ny; j++) {
        for (int i = 1; i <= b->nx; i++) {
            const State *c = &q[j * (b->nx + 2) + i];
            double speed = (fabs(c->hu) + fabs(c->hv)) / c->h + sqrt(b->gravity * c->h);
            if (speed > fastest) fastest = speed;
        }
    }
    return b->courant * b->cell_size / fastest;
}

static void advance(const Basin *b, State *q, State *fx, State *fy, double dt) {
    int w = b->nx + 2;
    for (int j = 1; j <= b->ny; j++)
        for (int i = 0; i <= b->nx; i++)
            fx[j * w + i] = rusanov_flux(q[j * w + i], q[j * w + i + 1], b->gravity);
    for (int j = 0; j <= b->ny; j++)
        for (int i = 1; i <= b->nx; i++)
            fy[j * w + i] = transposed(
                rusanov_flux(transposed(q[j * w + i]), transposed(q[(j + 1) * w + i]), b->gravity));
    double ratio = dt / b->cell_size;
    for (int j = 1; j <= b->ny; j++) {
        for (int i = 1; i <= b->nx; i++) {
            int k = j * w + i;
            q[k].h -= ratio * (fx[k].h - fx[k - 1].h + fy[k].h - fy[k - w].h);
            q[k].hu -= ratio * (fx[k].hu - fx[k - 1].hu + fy[k].hu - fy[k - w].hu);
            q[k].hv -= ratio * (fx[k].hv - fx[k - 1].hv + fy[k].hv - fy[k - w].hv);
        }
    }
}

int main(void) {
    Basin basin = {.nx = 180, .ny = 140, .steps = 290, .cell_size = 0.5, .gravity = 9.81, .courant = 0.4};
    int w = basin.nx + 2;
    size_t cells = (size_t)w * (basin.ny + 2);
    State *q = calloc(cells, sizeof *q), *fx = calloc(cells, sizeof *fx), *fy = calloc(cells, sizeof *fy);
    if (!q || !fx || !fy) return 1;

    uint32_t seed = 1959;
    for (int j = 1; j <= basin.ny; j++) {
        for (int i = 1; i <= basin.nx; i++) {
            int inside = (i - 60) * (i - 60) + (j - 55) * (j - 55) < 625;
            q[j * w + i].h = (inside ? 4.0 : 1.0) + 0.02 * uniform(&seed);
        }
    }

    double elapsed = 0.0, gauge_peak = 0.0;
    for (int step = 0; step < basin.steps; step++) {
        reflect_at_walls(&basin, q);
        double dt = stable_time_step(&basin, q);
        advance(&basin, q, fx, fy, dt);
        elapsed += dt;
        gauge_peak = fmax(gauge_peak, q[80 * w + 120].h);
    }
    printf("time %.3f s, peak depth at gauge %.4f m\n", elapsed, gauge_peak);
    free(q);
    free(fx);
    free(fy);
    return 0;
}
