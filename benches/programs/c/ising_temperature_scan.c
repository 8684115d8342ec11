// Computes magnetization and heat capacity of the 2-D Ising model by Metropolis sampling.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    int side, warmup_sweeps, measured_sweeps, temperatures;
    double coldest, spacing;
} Scan;

typedef struct {
    uint32_t s[4];
} Rng;

typedef struct {
    double magnetization, energy, heat_capacity;
} Averages;

static uint32_t rng_next(Rng *r) {
    uint32_t t = r->s[0] ^ (r->s[0] << 11);
    r->s[0] = r->s[1];
    r->s[1] = r->s[2];
    r->s[2] = r->s[3];
    r->s[3] ^= (r->s[3] >> 19) ^ t ^ (t >> 8);
    return r->s[3];
}

static void sweep(int8_t *spin, int n, const uint32_t accept[3], Rng *rng) {
    for (int colour = 0; colour < 2; colour++) {
        for (int y = 0; y < n; y++) {
            int8_t *row = spin + y * n;
            const int8_t *above = spin + (y + n - 1) % n * n, *below = spin + (y + 1) % n * n;
            for (int x = (y + colour) & 1; x < n; x += 2) {
                int left = x == 0 ? n - 1 : x - 1, right = x == n - 1 ? 0 : x + 1;
                int alignment = row[x] * (row[left] + row[right] + above[x] + below[x]);
                if (alignment <= 0 || rng_next(rng) < accept[alignment / 2]) row[x] = (int8_t)-row[x];
            }
        }
    }
}

static int total_spin(const int8_t *spin, int sites) {
    int sum = 0;
    for (int i = 0; i < sites; i++) sum += spin[i];
    return sum;
}

static int total_energy(const int8_t *spin, int n) {
    int energy = 0;
    for (int y = 0; y < n; y++)
        for (int x = 0; x < n; x++)
            energy -= spin[y * n + x] * (spin[y * n + (x + 1) % n] + spin[(y + 1) % n * n + x]);
    return energy;
}

static Averages sample(const Scan *scan, int8_t *spin, double temperature, Rng *rng) {
    uint32_t accept[3];
    for (int k = 0; k < 3; k++) accept[k] = (uint32_t)(exp(-4.0 * k / temperature) * UINT32_MAX);
    int sites = scan->side * scan->side;
    for (int s = 0; s < scan->warmup_sweeps; s++) sweep(spin, scan->side, accept, rng);

    double m = 0.0, e = 0.0, e2 = 0.0;
    for (int s = 0; s < scan->measured_sweeps; s++) {
        sweep(spin, scan->side, accept, rng);
        double energy = total_energy(spin, scan->side);
        m += abs(total_spin(spin, sites));
        e += energy;
        e2 += energy * energy;
    }
    m /= scan->measured_sweeps;
    e /= scan->measured_sweeps;
    e2 /= scan->measured_sweeps;
    return (Averages){m / sites, e / sites, (e2 - e * e) / (temperature * temperature * sites)};
}

int main(void) {
    Scan scan = {.side = 72, .warmup_sweeps = 150, .measured_sweeps = 450, .temperatures = 9,
                 .coldest = 1.875, .spacing = 0.125};
    Rng rng = {{19250101u, 19440201u, 19530601u, 88675123u}};
    int8_t *spin = malloc((size_t)scan.side * scan.side);
    if (!spin) return 1;
    for (int i = 0; i < scan.side * scan.side; i++) spin[i] = rng_next(&rng) % 10 ? 1 : -1;

    Averages peak = {0};
    double peak_temperature = 0.0;
    printf("|m|:");
    for (int t = 0; t < scan.temperatures; t++) {
        double temperature = scan.coldest + t * scan.spacing;
        Averages a = sample(&scan, spin, temperature, &rng);
        printf(" %.3f", a.magnetization);
        if (a.heat_capacity > peak.heat_capacity) {
            peak = a;
            peak_temperature = temperature;
        }
    }
    printf("\nheat capacity peaks at T = %.3f: C = %.3f, E = %.4f\n", peak_temperature, peak.heat_capacity, peak.energy);
    free(spin);
    return 0;
}
