// Fits tidal constituents to hourly gauge readings by least squares and reports amplitudes and residuals.
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { WAVES = 12, TERMS = 2 * WAVES + 1, HOURS = 8760, STATIONS = 200 };
static const double degrees_per_hour[WAVES] = {28.9841, 30.0,    28.4397, 15.0411, 57.9682, 13.9430,
                                               86.9523, 44.0252, 13.3987, 14.9589, 30.0821, 58.9841};
static double basis[HOURS][TERMS], level[HOURS];

static double uniform(unsigned long long *state) {
    *state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (double)(*state >> 11) / 9007199254740992.0;
}

static double predict(const double *coef, int hour) {
    double sum = 0;
    for (int k = 0; k < TERMS; k++) sum += coef[k] * basis[hour][k];
    return sum;
}

static void cholesky_solve(double a[TERMS][TERMS], double *x) {
    for (int i = 0; i < TERMS; i++) {
        for (int j = 0; j <= i; j++) {
            double s = a[i][j];
            for (int k = 0; k < j; k++) s -= a[i][k] * a[j][k];
            a[i][j] = i == j ? sqrt(s) : s / a[j][j];
        }
        for (int k = 0; k < i; k++) x[i] -= a[i][k] * x[k];
        x[i] /= a[i][i];
    }
    for (int i = TERMS - 1; i >= 0; i--) {
        for (int k = i + 1; k < TERMS; k++) x[i] -= a[k][i] * x[k];
        x[i] /= a[i][i];
    }
}

static void fit(double *coef) {
    double normal[TERMS][TERMS] = {{0}};
    memset(coef, 0, TERMS * sizeof *coef);
    for (int h = 0; h < HOURS; h++) {
        if (isnan(level[h])) continue; // gauge outage
        for (int i = 0; i < TERMS; i++) {
            coef[i] += basis[h][i] * level[h];
            for (int j = 0; j <= i; j++) normal[i][j] += basis[h][i] * basis[h][j];
        }
    }
    cholesky_solve(normal, coef);
}

int main(void) {
    unsigned long long seed = 1872;
    for (int h = 0; h < HOURS; h++) {
        basis[h][0] = 1;
        for (int w = 0; w < WAVES; w++) {
            double angle = degrees_per_hour[w] * h * 0.017453292519943295;
            basis[h][2 * w + 1] = cos(angle);
            basis[h][2 * w + 2] = sin(angle);
        }
    }
    double lunar = 0, squares = 0, checksum = 0;
    for (int s = 0; s < STATIONS; s++) {
        double truth[TERMS], coef[TERMS];
        for (int k = 0; k < TERMS; k++) truth[k] = (uniform(&seed) - 0.5) * 4 / (k + 1);
        for (int h = 0; h < HOURS; h++)
            level[h] = uniform(&seed) < 0.03 ? NAN : predict(truth, h) + 0.2 * (uniform(&seed) - 0.5);
        fit(coef);
        for (int h = 0; h < HOURS; h++) {
            double error = level[h] - predict(coef, h);
            if (!isnan(error)) squares += error * error;
        }
        lunar += hypot(coef[1], coef[2]);
        for (int k = 0; k < TERMS; k++) checksum += fabs(coef[k]) * (k + 1);
    }
    printf("mean M2 amplitude %.4f m\nresidual %.2f\nchecksum %.3f\n", lunar / STATIONS, squares, checksum);
    return 0;
}
