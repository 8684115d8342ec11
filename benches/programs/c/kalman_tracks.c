// Tracks many targets in three dimensions with six-state Kalman filters and scalar updates.
#include <math.h>
#include <stdint.h>
#include <stdio.h>

#define N 6
#define TRACKS 200
typedef struct { double x[N], p[N][N], velocity[3]; } Track;
static Track tracks[TRACKS];
static uint64_t seed = 9;

static double noise(void) {
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return (seed >> 11) * 0x1p-53 - 0.5;
}

static void predict(Track *t, double f[N][N]) {
    double x[N] = {0}, fp[N][N] = {{0}};
    for (int i = 0; i < N; i++)
        for (int k = 0; k < N; k++) {
            x[i] += f[i][k] * t->x[k];
            for (int j = 0; j < N; j++) fp[i][j] += f[i][k] * t->p[k][j];
        }
    for (int i = 0; i < N; i++) {
        t->x[i] = x[i];
        for (int j = 0; j < N; j++) {
            double sum = i == j ? 1e-3 : 0;
            for (int k = 0; k < N; k++) sum += fp[i][k] * f[j][k];
            t->p[i][j] = sum;
        }
    }
}

static double observe(Track *t, int axis, double z) {
    double residual = z - t->x[axis], variance = t->p[axis][axis] + 0.08, row[N];
    for (int j = 0; j < N; j++) row[j] = t->p[axis][j];
    for (int i = 0; i < N; i++) {
        double gain = t->p[i][axis] / variance;
        t->x[i] += gain * residual;
        for (int j = 0; j < N; j++) t->p[i][j] -= gain * row[j];
    }
    return residual * residual / variance;
}

int main(void) {
    double f[N][N] = {{0}}, dt = 0.1, misfit = 0;
    for (int i = 0; i < N; i++) f[i][i] = 1;
    for (int i = 0; i < 3; i++) f[i][i + 3] = dt;
    for (Track *t = tracks; t < tracks + TRACKS; t++) {
        for (int i = 0; i < N; i++) t->p[i][i] = 10;
        for (int i = 0; i < 3; i++) t->velocity[i] = 20 * noise();
    }
    for (int step = 1; step <= 4000; step++)
        for (Track *t = tracks; t < tracks + TRACKS; t++) {
            predict(t, f);
            for (int a = 0; a < 3; a++) misfit += observe(t, a, t->velocity[a] * dt * step + noise());
        }
    printf("%.2f\n", sqrt(misfit));
    return 0;
}
