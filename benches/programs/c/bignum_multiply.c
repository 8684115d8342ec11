// Multiplies long integers by the schoolbook method and reduces the products by a prime.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { ROUNDS = 410 };

static uint32_t seed = 151;
static uint32_t next(void) { return (seed = seed * 1664525u + 1013904223u) >> 8; }

enum { LIMBS = 400 };

static void multiply(uint32_t *out, const uint32_t *a, size_t na, const uint32_t *b, size_t nb) {
    memset(out, 0, (na + nb) * sizeof *out);
    for (size_t i = 0; i < na; i++) {
        uint64_t carry = 0;
        for (size_t j = 0; j < nb; j++) {
            carry += (uint64_t)a[i] * b[j] + out[i + j];
            out[i + j] = (uint32_t)carry;
            carry >>= 32;
        }
        out[i + nb] = (uint32_t)carry;
    }
}

static uint32_t residue(const uint32_t *a, size_t n, uint32_t divisor) {
    uint64_t rest = 0;
    while (n--) rest = (rest << 32 | a[n]) % divisor;
    return (uint32_t)rest;
}

int main(void) {
    uint32_t a[LIMBS], b[LIMBS], product[2 * LIMBS], sum = 0;
    for (int i = 0; i < LIMBS; i++) a[i] = next() * 257u, b[i] = next() * 263u;
    for (int r = 0; r < ROUNDS; r++) {
        size_t nb = LIMBS - r % 16;
        multiply(product, a, LIMBS, b, nb);
        sum += residue(product, LIMBS + nb, 1000000007u);
        memcpy(a, product + LIMBS / 2, sizeof a);
    }
    printf("%u\n", sum);
}
