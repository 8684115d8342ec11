// Traces rays through randomly perturbed copies of a triplet lens and reports the spread of their spot sizes.
#include <math.h>
#include <stdint.h>
#include <stdio.h>

#define SURFACES 6
#define BUILDS 900

typedef struct {
    double curvature, thickness, index, dispersion, decenter;
} Surface;
typedef struct {
    double p[3], d[3];
} Ray;

static const Surface nominal[SURFACES] = {
    {1 / 22.01, 3.26, 1.620, 0.010, 0}, {-1 / 435.8, 6.01, 1, 0, 0},        {-1 / 22.21, 1.0, 1.620, 0.017, 0},
    {1 / 20.29, 4.75, 1, 0, 0},         {1 / 79.68, 2.95, 1.620, 0.010, 0}, {-1 / 18.40, 42.2, 1, 0, 0}};

static double jitter(uint64_t *s) {
    *s ^= *s >> 12, *s ^= *s << 25, *s ^= *s >> 27;
    return (int32_t)(*s * 2685821657736338717u >> 40) / 8388608.0 - 1;
}

static double dot(const double a[3], const double b[3]) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

static int trace(const Surface *lens, double colour, Ray *ray) {
    double before = 1;
    for (const Surface *s = lens; s != lens + SURFACES; s++) {
        double c = s->curvature, after = s->index + colour * s->dispersion, mu = before / after;
        ray->p[1] -= s->decenter;
        double f = c * dot(ray->p, ray->p) - 2 * ray->p[2], g = ray->d[2] - c * dot(ray->p, ray->d);
        double square = g * g - c * f;
        if (square < 0) return 0;
        double cos_in = sqrt(square), t = f / (g + cos_in);
        for (int k = 0; k < 3; k++) ray->p[k] += t * ray->d[k];
        double out_square = 1 - mu * mu * (1 - square);
        if (out_square < 0) return 0;
        double bend = sqrt(out_square) - mu * cos_in;
        double normal[3] = {-c * ray->p[0], -c * ray->p[1], 1 - c * ray->p[2]};
        for (int k = 0; k < 3; k++) ray->d[k] = mu * ray->d[k] + bend * normal[k];
        ray->p[1] += s->decenter;
        ray->p[2] -= s->thickness;
        before = after;
    }
    return 1;
}

static double spot_microns(const Surface *lens, double field) {
    double sx = 0, sy = 0, squares = 0, dy = sin(field), dz = cos(field);
    int hits = 0;
    for (int colour = -1; colour <= 1; colour++)
        for (int i = -7; i <= 7; i++)
            for (int j = -7; j <= 7; j++) {
                if (i * i + j * j > 49) continue;
                Ray ray = {{i * 0.65, j * 0.65 - 11 * dy, 0}, {0, dy, dz}};
                if (!trace(lens, colour * 0.5, &ray)) continue;
                double t = -ray.p[2] / ray.d[2], x = ray.p[0] + t * ray.d[0], y = ray.p[1] + t * ray.d[1];
                sx += x, sy += y, squares += x * x + y * y, hits++;
            }
    return hits ? 1000 * sqrt(squares / hits - (sx * sx + sy * sy) / hits / hits) : 1e6;
}

int main(void) {
    uint64_t seed = 1893;
    int passed = 0;
    double checksum = 0;
    for (int build = 0; build < BUILDS; build++) {
        Surface lens[SURFACES];
        for (int s = 0; s < SURFACES; s++) {
            lens[s] = nominal[s];
            lens[s].curvature *= 1 + 0.002 * jitter(&seed);
            lens[s].thickness += 0.04 * jitter(&seed);
            lens[s].decenter = 0.03 * jitter(&seed);
        }
        double worst = 0;
        for (int f = 0; f < 3; f++) worst = fmax(worst, spot_microns(lens, f * 0.15));
        passed += worst < 25;
        checksum += worst;
    }
    printf("nominal spot %.2f um\npassed %d\nchecksum %.1f\n", spot_microns(nominal, 0), passed, checksum);
    return 0;
}
