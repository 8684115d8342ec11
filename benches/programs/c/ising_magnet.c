// Measures the magnetization and energy of a two-dimensional Ising lattice by Metropolis sampling.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define L 150
static signed char spin[L][L];
static uint64_t rng = 88172645463325252u;

static uint32_t draw(void) {
    rng ^= rng << 13;
    rng ^= rng >> 7;
    rng ^= rng << 17;
    return rng >> 32;
}

static void sweep(const uint32_t accept[5]) {
    for (int colour = 0; colour < 2; colour++)
        for (int i = 0; i < L; i++)
            for (int j = (i + colour) % 2; j < L; j += 2) {
                int field = spin[(i + 1) % L][j] + spin[(i + L - 1) % L][j];
                field += spin[i][(j + 1) % L] + spin[i][(j + L - 1) % L];
                int cost = field * spin[i][j];
                if (cost <= 0 || draw() < accept[cost]) spin[i][j] = -spin[i][j];
            }
}

int main(void) {
    long magnetization = 0, energy = 0;
    for (int i = 0; i < L; i++)
        for (int j = 0; j < L; j++) spin[i][j] = draw() & 1 ? 1 : -1;
    for (int stage = 0; stage < 8; stage++) {
        uint32_t accept[5];
        for (int c = 0; c < 5; c++) accept[c] = (uint32_t)(4294967295.0 * exp(-2 * c / (2.8 - 0.12 * stage)));
        for (int s = 0; s < 100; s++) {
            sweep(accept);
            int m = 0;
            for (int i = 0; i < L; i++)
                for (int j = 0; j < L; j++) {
                    m += spin[i][j];
                    energy -= spin[i][j] * (spin[(i + 1) % L][j] + spin[i][(j + 1) % L]);
                }
            magnetization += abs(m);
        }
    }
    printf("%ld %ld\n", magnetization, energy);
    return 0;
}
