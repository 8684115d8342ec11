// Propagates swell past a breakwater with the linear shallow-water equations and maps the wave height inside.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define STEPS 2600

typedef struct {
    int nx, ny;
    float **depth, **eta, **u, **v, **crest;
} Basin;

static float **grid(int ny, int nx) {
    float **rows = malloc(ny * sizeof *rows), *cells = calloc((size_t)ny * nx, sizeof *cells);
    if (!rows || !cells) exit(1);
    for (int j = 0; j < ny; j++) rows[j] = cells + j * nx;
    return rows;
}

static void release(float **rows) {
    free(rows[0]);
    free(rows);
}

static void accelerate(Basin *b, float gain, float friction) {
    for (int j = 1; j < b->ny; j++)
        for (int i = 1; i < b->nx; i++) {
            float here = b->depth[j][i], west = b->depth[j][i - 1], south = b->depth[j - 1][i];
            float across = here < west ? here : west, along = here < south ? here : south;
            b->u[j][i] = friction * b->u[j][i] - gain * across * (b->eta[j][i] - b->eta[j][i - 1]);
            b->v[j][i] = friction * b->v[j][i] - gain * along * (b->eta[j][i] - b->eta[j - 1][i]);
        }
}

static void raise_surface(Basin *b, float ratio) {
    for (int j = 0; j < b->ny - 1; j++)
        for (int i = 0; i < b->nx - 1; i++) {
            b->eta[j][i] -= ratio * (b->u[j][i + 1] - b->u[j][i] + b->v[j + 1][i] - b->v[j][i]);
            if (b->eta[j][i] > b->crest[j][i]) b->crest[j][i] = b->eta[j][i];
        }
}

int main(void) {
    const int nx = 220, ny = 150;
    const float dt = 0.1f, dx = 3;
    Basin b = {nx, ny, grid(ny, nx), grid(ny, nx), grid(ny, nx), grid(ny, nx), grid(ny, nx)};
    unsigned seed = 1606;
    for (int j = 0; j < ny - 1; j++)
        for (int i = 0; i < nx - 1; i++) {
            seed = seed * 1103515245u + 12345u;
            int wall = i >= 80 && i < 84 && (j < 55 || j > 85);
            b.depth[j][i] = wall ? 0 : 14 - 9.0f * i / nx + (seed >> 24) / 256.0f;
            b.eta[j][i] = wall ? 0 : (seed >> 16 & 255) * 1e-5f;
        }
    for (int step = 0; step < STEPS; step++) {
        float swell = 0.8f * sinf(step * dt * 0.7f) + 0.3f * sinf(step * dt * 1.1f);
        for (int j = 0; j < ny - 1; j++) b.eta[j][0] = swell;
        accelerate(&b, 9.81f * dt / dx, 0.999f);
        raise_surface(&b, dt / dx);
    }
    double outside = 0, inside = 0, checksum = 0;
    for (int j = 0; j < ny; j++)
        for (int i = 0; i < nx; i++) {
            *(i < 84 ? &outside : &inside) += b.crest[j][i];
            checksum += b.eta[j][i] * b.eta[j][i];
        }
    printf("mean crest outside %.3f m\nmean crest inside %.3f m\n", outside / (84 * ny), inside / ((nx - 84) * ny));
    printf("checksum %.2e\n", checksum);
    release(b.depth), release(b.eta), release(b.u), release(b.v), release(b.crest);
    return 0;
}
