// Computes Reed-Solomon parity bytes over GF(256) with log tables.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { ROUNDS = 9700 };

static uint32_t seed = 319;
static uint32_t next(void) { return (seed = seed * 1664525u + 1013904223u) >> 8; }

enum { DATA = 223, PARITY = 32 };
static uint8_t power[512], logarithm[256];

static uint8_t times(uint8_t a, uint8_t b) { return a && b ? power[logarithm[a] + logarithm[b]] : 0; }

static void encode(const uint8_t *data, int n, const uint8_t *generator, uint8_t *parity) {
    memset(parity, 0, PARITY);
    for (int i = 0; i < n; i++) {
        uint8_t feedback = data[i] ^ parity[0];
        for (int j = 0; j < PARITY - 1; j++) parity[j] = parity[j + 1] ^ times(feedback, generator[j + 1]);
        parity[PARITY - 1] = times(feedback, generator[PARITY]);
    }
}

int main(void) {
    for (int i = 0, x = 1; i < 255; i++) {
        power[i] = power[i + 255] = x;
        logarithm[x] = i;
        x = x << 1 ^ (x & 128 ? 0x11d : 0);
    }
    uint8_t generator[PARITY + 1] = {1}, data[DATA], parity[PARITY];
    for (int i = 0; i < PARITY; i++)
        for (int j = i + 1; j > 0; j--) generator[j] ^= times(generator[j - 1], power[i]);
    uint32_t sum = 0;
    for (int r = 0; r < ROUNDS; r++) {
        for (int i = 0; i < DATA; i++) data[i] = next();
        encode(data, DATA, generator, parity);
        for (int j = 0; j < PARITY; j++) sum = sum * 31 + parity[j];
    }
    printf("%u\n", sum);
}
