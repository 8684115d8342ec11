// Computes ore grades on a block model by simple kriging from the nearest drill samples.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define NEIGHBOURS 20

typedef struct {
    double east, north, grade;
} Sample;

typedef struct {
    double nugget, sill, range, mean_grade;
} Variogram;

typedef struct {
    double grade, variance;
} Estimate;

static double uniform(uint64_t *state) {
    *state = (*state * 25214903917u + 11u) & 0xffffffffffffu;
    return (double)*state / 281474976710656.0;
}

static double covariance(const Variogram *v, double de, double dn) {
    double h = sqrt(de * de + dn * dn) / v->range;
    return h >= 1.0 ? 0.0 : v->sill * (1.0 - h * (1.5 - 0.5 * h * h));
}

static void find_nearest(const Sample *samples, int count, double east, double north, int nearest[NEIGHBOURS]) {
    double distance[NEIGHBOURS];
    for (int k = 0; k < NEIGHBOURS; k++) distance[k] = INFINITY;
    for (int i = 0; i < count; i++) {
        double de = samples[i].east - east, dn = samples[i].north - north;
        double d2 = de * de + dn * dn;
        if (d2 >= distance[NEIGHBOURS - 1]) continue;
        int k = NEIGHBOURS - 1;
        for (; k > 0 && distance[k - 1] > d2; k--) {
            distance[k] = distance[k - 1];
            nearest[k] = nearest[k - 1];
        }
        distance[k] = d2;
        nearest[k] = i;
    }
}

static void cholesky_solve(double a[NEIGHBOURS][NEIGHBOURS], const double *b, double *x) {
    for (int i = 0; i < NEIGHBOURS; i++) {
        for (int j = 0; j <= i; j++) {
            double sum = a[i][j];
            for (int k = 0; k < j; k++) sum -= a[i][k] * a[j][k];
            a[i][j] = i == j ? sqrt(sum) : sum / a[j][j];
        }
    }
    for (int i = 0; i < NEIGHBOURS; i++) {
        double sum = b[i];
        for (int k = 0; k < i; k++) sum -= a[i][k] * x[k];
        x[i] = sum / a[i][i];
    }
    for (int i = NEIGHBOURS - 1; i >= 0; i--) {
        double sum = x[i];
        for (int k = i + 1; k < NEIGHBOURS; k++) sum -= a[k][i] * x[k];
        x[i] = sum / a[i][i];
    }
}

static Estimate krige(const Variogram *v, const Sample *samples, int count, double east, double north) {
    int nearest[NEIGHBOURS] = {0};
    double system[NEIGHBOURS][NEIGHBOURS], to_target[NEIGHBOURS], weight[NEIGHBOURS];
    find_nearest(samples, count, east, north, nearest);
    for (int i = 0; i < NEIGHBOURS; i++) {
        const Sample *a = &samples[nearest[i]];
        for (int j = 0; j < i; j++)
            system[i][j] = covariance(v, a->east - samples[nearest[j]].east, a->north - samples[nearest[j]].north);
        system[i][i] = v->sill + v->nugget;
        to_target[i] = covariance(v, a->east - east, a->north - north);
    }
    cholesky_solve(system, to_target, weight);
    Estimate e = {v->mean_grade, v->sill + v->nugget};
    for (int i = 0; i < NEIGHBOURS; i++) {
        e.grade += weight[i] * (samples[nearest[i]].grade - v->mean_grade);
        e.variance -= weight[i] * to_target[i];
    }
    return e;
}

int main(void) {
    const int count = 900, blocks_east = 220, blocks_north = 160;
    const double block_size = 5.0, cutoff = 1.8;
    Variogram variogram = {.nugget = 0.05, .sill = 0.4, .range = 140.0, .mean_grade = 0.0};
    Sample *samples = malloc(count * sizeof *samples);
    if (!samples) return 1;
    uint64_t rng = 19510317;
    for (int i = 0; i < count; i++) {
        Sample *s = &samples[i];
        s->east = uniform(&rng) * blocks_east * block_size;
        s->north = uniform(&rng) * blocks_north * block_size;
        s->grade = exp(0.8 * sin(s->east / 90.0) * cos(s->north / 65.0) + 0.5 * uniform(&rng));
        variogram.mean_grade += s->grade / count;
    }

    int ore_blocks = 0;
    double ore_grade = 0.0, variance = 0.0;
    for (int j = 0; j < blocks_north; j++) {
        for (int i = 0; i < blocks_east; i++) {
            Estimate e = krige(&variogram, samples, count, (i + 0.5) * block_size, (j + 0.5) * block_size);
            variance += e.variance;
            if (e.grade >= cutoff) {
                ore_blocks++;
                ore_grade += e.grade;
            }
        }
    }
    printf("%d ore blocks at %.4f g/t, mean kriging variance %.5f\n", ore_blocks, ore_grade / ore_blocks,
           variance / (blocks_east * blocks_north));
    free(samples);
    return 0;
}
