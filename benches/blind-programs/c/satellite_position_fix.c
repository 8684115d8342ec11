// Solves receiver position and clock bias from satellite pseudoranges by Gauss-Newton, dropping a faulty satellite.
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define SATS 9
#define EPOCHS 200000

typedef struct {
    double x, y, z;
} vec3;

static vec3 sub(vec3 a, vec3 b) { return (vec3){a.x - b.x, a.y - b.y, a.z - b.z}; }
static double length(vec3 a) { return sqrt(a.x * a.x + a.y * a.y + a.z * a.z); }

static double noise(uint64_t *s) {
    *s ^= *s << 13, *s ^= *s >> 7, *s ^= *s << 17;
    return (double)(*s >> 40) / 8388608.0 - 1;
}

static bool eliminate(double m[4][5]) {
    for (int c = 0; c < 4; c++) {
        if (fabs(m[c][c]) < 1e-12) return false;
        for (int r = 0; r < 4; r++) {
            if (r == c) continue;
            double factor = m[r][c] / m[c][c];
            for (int k = c; k < 5; k++) m[r][k] -= factor * m[c][k];
        }
    }
    for (int r = 0; r < 4; r++) m[r][4] /= m[r][r];
    return true;
}

// Returns the sum of squared residuals, or infinity when the geometry is degenerate.
static double locate(const vec3 *sats, const double *range, int skip, vec3 *out) {
    vec3 p = {0, 0, 6.3e6};
    double bias = 0, misfit = INFINITY;
    for (int iter = 0; iter < 4; iter++) {
        double m[4][5] = {{0}};
        misfit = 0;
        for (int s = 0; s < SATS; s++) {
            if (s == skip) continue;
            vec3 d = sub(p, sats[s]);
            double r = length(d), row[5] = {d.x / r, d.y / r, d.z / r, 1, range[s] - r - bias};
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 5; j++) m[i][j] += row[i] * row[j];
            misfit += row[4] * row[4];
        }
        if (!eliminate(m)) return INFINITY;
        p.x += m[0][4], p.y += m[1][4], p.z += m[2][4], bias += m[3][4];
    }
    *out = p;
    return misfit;
}

int main(void) {
    uint64_t seed = 157542;
    vec3 sats[SATS], truth = {1.2e5, -3.4e5, 6.36e6};
    int exclusions = 0;
    double error = 0;
    for (int epoch = 0; epoch < EPOCHS; epoch++) {
        double range[SATS];
        truth.x += 3 + noise(&seed), truth.y += noise(&seed);
        for (int s = 0; s < SATS; s++) {
            if (epoch % 500 == 0) {
                double x = 1.6e7 * noise(&seed), y = 1.6e7 * noise(&seed);
                sats[s] = (vec3){x, y, sqrt(7.05e14 - x * x - y * y)};
            }
            range[s] = length(sub(truth, sats[s])) + 4500 + 2 * noise(&seed);
        }
        if (noise(&seed) > 0.9) range[epoch % SATS] += 150;
        vec3 fix = {0, 0, 0}, trial = fix;
        double best = locate(sats, range, -1, &fix);
        if (best > 100) {
            exclusions++;
            for (int s = 0; s < SATS; s++) {
                double misfit = locate(sats, range, s, &trial);
                if (misfit < best) best = misfit, fix = trial;
            }
        }
        error += length(sub(fix, truth));
    }
    printf("exclusions %d\nmean error %.3f m\nchecksum %.0f\n", exclusions, error / EPOCHS, error);
    return 0;
}
