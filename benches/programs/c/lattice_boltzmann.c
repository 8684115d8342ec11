// Streams and collides a D2Q9 lattice Boltzmann fluid on a torus.
#include <stdint.h>
#include <stdio.h>

enum { ROUNDS = 200 };

static uint32_t seed = 403;
static uint32_t next(void) { return (seed = seed * 1664525u + 1013904223u) >> 8; }
static double unit(void) { return next() / 16777216.0; }

enum { W = 96, H = 64, Q = 9 };
static const int cx[Q] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, cy[Q] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
static const double weight[Q] = {4. / 9, 1. / 9, 1. / 9, 1. / 9, 1. / 9, 1. / 36, 1. / 36, 1. / 36, 1. / 36};

static double step(double (*to)[W][Q], double (*from)[W][Q], double omega) {
    double energy = 0;
    for (int y = 0; y < H; y++)
        for (int x = 0; x < W; x++) {
            double f[Q], rho = 0, u = 0, v = 0;
            for (int q = 0; q < Q; q++) {
                f[q] = from[(y - cy[q] + H) % H][(x - cx[q] + W) % W][q];
                rho += f[q], u += f[q] * cx[q], v += f[q] * cy[q];
            }
            u /= rho, v /= rho;
            for (int q = 0; q < Q; q++) {
                double along = 3 * (cx[q] * u + cy[q] * v);
                double rest = weight[q] * rho * (1 + along + 0.5 * along * along - 1.5 * (u * u + v * v));
                to[y][x][q] = f[q] + omega * (rest - f[q]);
            }
            energy += rho * (u * u + v * v);
        }
    return energy;
}

int main(void) {
    static double grid[2][H][W][Q];
    for (int y = 0; y < H; y++)
        for (int x = 0; x < W; x++)
            for (int q = 0; q < Q; q++) grid[0][y][x][q] = weight[q] * (1 + 0.1 * unit());
    double total = 0;
    for (int r = 0; r < ROUNDS; r++) total += step(grid[~r & 1], grid[r & 1], 1.4);
    printf("%.6g\n", total);
}
