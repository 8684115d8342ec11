// Computes the pulse energy carried by a rough dielectric waveguide with 2-D FDTD on a Yee grid.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    int nx, ny, steps, absorber, core_half_width;
    float courant, core_permittivity, cladding_permittivity, period;
} Config;

typedef struct {
    float *ez, *hx, *hy;
    float *e_gain, *damping;
} Fields;

static float *new_plane(const Config *c) {
    float *plane = calloc((size_t)c->nx * c->ny, sizeof *plane);
    if (!plane) exit(1);
    return plane;
}

static uint32_t next_random(uint32_t *state) {
    *state = *state * 134775813u + 1u;
    return *state >> 16;
}

static float absorber_depth(int i, int n, int thickness) {
    int from_edge = i < n - 1 - i ? i : n - 1 - i;
    return from_edge < thickness ? (float)(thickness - from_edge) / thickness : 0.0f;
}

static void build(const Config *c, Fields *f, uint32_t seed) {
    for (int x = 0; x < c->nx; x++) {
        int low = c->ny / 2 - c->core_half_width - (int)(next_random(&seed) % 2);
        int high = c->ny / 2 + c->core_half_width + (int)(next_random(&seed) % 2);
        for (int y = 0; y < c->ny; y++) {
            int k = y * c->nx + x;
            float depth = fmaxf(absorber_depth(x, c->nx, c->absorber), absorber_depth(y, c->ny, c->absorber));
            f->e_gain[k] = c->courant / (y >= low && y <= high ? c->core_permittivity : c->cladding_permittivity);
            f->damping[k] = 1.0f - 0.12f * depth * depth;
            // A faint noise floor keeps the fields ahead of the pulse out of the denormal range.
            f->ez[k] = 1e-9f * ((float)next_random(&seed) / 32768.0f - 1.0f);
        }
    }
}

static void update_magnetic(const Config *c, Fields *f) {
    for (int y = 0; y < c->ny - 1; y++) {
        for (int x = 0; x < c->nx - 1; x++) {
            int k = y * c->nx + x;
            f->hx[k] = f->damping[k] * f->hx[k] - c->courant * (f->ez[k + c->nx] - f->ez[k]);
            f->hy[k] = f->damping[k] * f->hy[k] + c->courant * (f->ez[k + 1] - f->ez[k]);
        }
    }
}

static void update_electric(const Config *c, Fields *f) {
    for (int y = 1; y < c->ny - 1; y++) {
        for (int x = 1; x < c->nx - 1; x++) {
            int k = y * c->nx + x;
            float curl = (f->hy[k] - f->hy[k - 1]) - (f->hx[k] - f->hx[k - c->nx]);
            f->ez[k] = f->damping[k] * f->ez[k] + f->e_gain[k] * curl;
        }
    }
}

static void inject(const Config *c, Fields *f, int step) {
    float t = step / c->period - 3.0f;
    if (t > 3.0f) return;
    float amplitude = expf(-t * t) * sinf(6.2831853f * t);
    for (int dy = -c->core_half_width; dy <= c->core_half_width; dy++)
        f->ez[(c->ny / 2 + dy) * c->nx + c->absorber + 8] += amplitude * cosf(1.2f * dy / c->core_half_width);
}

static double power_through(const Config *c, const Fields *f, int x) {
    double power = 0.0;
    for (int y = c->absorber; y < c->ny - c->absorber; y++) {
        int k = y * c->nx + x;
        power -= 0.5 * f->ez[k] * (f->hy[k] + f->hy[k - 1]);
    }
    return power;
}

int main(void) {
    Config config = {.nx = 340, .ny = 130, .steps = 2000, .absorber = 22, .core_half_width = 6,
                     .courant = 0.6f, .core_permittivity = 4.0f, .cladding_permittivity = 2.1f, .period = 70.0f};
    Fields fields = {new_plane(&config), new_plane(&config), new_plane(&config), new_plane(&config),
                     new_plane(&config)};
    build(&config, &fields, 1966);

    double launched = 0.0, delivered = 0.0, arrival = 0.0;
    for (int step = 0; step < config.steps; step++) {
        update_magnetic(&config, &fields);
        update_electric(&config, &fields);
        inject(&config, &fields, step);
        launched += power_through(&config, &fields, 60);
        double power = power_through(&config, &fields, config.nx - 50);
        delivered += power;
        arrival += power * step;
    }
    printf("transmission %.3f, mean arrival at step %.1f\n", delivered / launched, arrival / delivered);
    free(fields.ez);
    free(fields.hx);
    free(fields.hy);
    free(fields.e_gain);
    free(fields.damping);
    return 0;
}
