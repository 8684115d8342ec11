// Estimates ore grade over a mine bench from drill holes by simple kriging on the nearest samples.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define HOLES 700
#define NEAR 12
#define GRID 320

struct hole {
    double east, north, grade;
};

static double unit(unsigned *s) { return ((*s = *s * 214013u + 2531011u) >> 8) / 16777216.0; }

static double covariance(double de, double dn) {
    double h = sqrt(de * de + 2.25 * dn * dn) / 180;
    return h >= 1 ? 0 : 1 - h * (1.5 - 0.5 * h * h);
}

static void nearest(const struct hole *holes, size_t n, double e, double no, const struct hole **found) {
    double dist[NEAR];
    size_t have = 0;
    for (size_t i = 0; i < n; i++) {
        double de = holes[i].east - e, dn = holes[i].north - no, d = de * de + dn * dn;
        if (have == NEAR && d >= dist[NEAR - 1]) continue;
        size_t at = have < NEAR ? have++ : NEAR - 1;
        for (; at > 0 && dist[at - 1] > d; at--) dist[at] = dist[at - 1], found[at] = found[at - 1];
        dist[at] = d, found[at] = &holes[i];
    }
}

static void gauss(size_t n, double a[n][n], double b[n]) {
    for (size_t c = 0; c < n; c++)
        for (size_t r = c + 1; r < n; r++) {
            double f = a[r][c] / a[c][c];
            for (size_t k = c + 1; k < n; k++) a[r][k] -= f * a[c][k];
            b[r] -= f * b[c];
        }
    for (size_t r = n; r-- > 0;) {
        for (size_t k = r + 1; k < n; k++) b[r] -= a[r][k] * b[k];
        b[r] /= a[r][r];
    }
}

static double krige(const struct hole *holes, double mean, double e, double no, double *variance) {
    const struct hole *use[NEAR];
    double a[NEAR][NEAR], target[NEAR], weight[NEAR], estimate = mean;
    nearest(holes, HOLES, e, no, use);
    for (size_t i = 0; i < NEAR; i++) {
        for (size_t j = 0; j < i; j++)
            a[i][j] = a[j][i] = covariance(use[i]->east - use[j]->east, use[i]->north - use[j]->north);
        a[i][i] = 1.1; // sill plus nugget
        weight[i] = target[i] = covariance(use[i]->east - e, use[i]->north - no);
    }
    gauss(NEAR, a, weight);
    *variance = 1.1;
    for (size_t i = 0; i < NEAR; i++) {
        estimate += weight[i] * (use[i]->grade - mean);
        *variance -= weight[i] * target[i];
    }
    return estimate;
}

int main(void) {
    struct hole *holes = malloc(HOLES * sizeof *holes);
    if (!holes) return 1;
    unsigned seed = 1951, ore_blocks = 0;
    double mean = 0, metal = 0, checksum = 0;
    for (struct hole *h = holes; h < holes + HOLES; h++) {
        h->east = 1000 * unit(&seed);
        h->north = 1000 * unit(&seed);
        h->grade = 1.5 + sin(h->east / 90) * cos(h->north / 60) + unit(&seed);
        mean += h->grade / HOLES;
    }
    for (int row = 0; row < GRID; row++)
        for (int col = 0; col < GRID; col++) {
            double variance, grade = krige(holes, mean, col * 1000.0 / GRID, row * 1000.0 / GRID, &variance);
            if (grade > 2.2 && variance < 0.5) ore_blocks++, metal += grade;
            checksum += grade * variance;
        }
    printf("ore blocks %u\nmetal %.2f\nchecksum %.3f\n", ore_blocks, metal, checksum);
    free(holes);
    return 0;
}
