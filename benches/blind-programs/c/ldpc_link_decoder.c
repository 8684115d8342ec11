// Measures the frame error rate of a quasi-cyclic LDPC code with a layered 8-bit min-sum decoder.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { LIFT = 96, LAYERS = 12, COLUMNS = 24, DEGREE = 6, BITS = LIFT * COLUMNS, CHECKS = LIFT * LAYERS };
#define FRAMES 130

typedef struct {
    uint16_t bit[CHECKS][DEGREE];
    int8_t message[CHECKS][DEGREE];
    int8_t belief[BITS];
} decoder_t;

static uint64_t splitmix(uint64_t *s) {
    uint64_t z = *s += 0x9e3779b97f4a7c15u;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9u;
    z = (z ^ z >> 27) * 0x94d049bb133111ebu;
    return z ^ z >> 31;
}

static inline int8_t clip(int v) { return (int8_t)(v > 127 ? 127 : v < -127 ? -127 : v); }

static void update_check(decoder_t *d, unsigned c) {
    int8_t in[DEGREE];
    uint8_t least = 31, second = 31, where = 0, negative = 0;
    for (uint8_t e = 0; e < DEGREE; e++) {
        in[e] = clip(d->belief[d->bit[c][e]] - d->message[c][e]);
        uint8_t size = (uint8_t)(in[e] < 0 ? -in[e] : in[e]);
        negative ^= in[e] < 0;
        if (size < least) {
            second = least, least = size, where = e;
        } else if (size < second) {
            second = size;
        }
    }
    for (uint8_t e = 0; e < DEGREE; e++) {
        int size = (e == where ? second : least) * 7 / 8;
        d->message[c][e] = (int8_t)(negative ^ (in[e] < 0) ? -size : size);
        d->belief[d->bit[c][e]] = clip(in[e] + d->message[c][e]);
    }
}

static int parity_holds(const decoder_t *d) {
    for (unsigned c = 0; c < CHECKS; c++) {
        int parity = 0;
        for (unsigned e = 0; e < DEGREE; e++) parity ^= d->belief[d->bit[c][e]] < 0;
        if (parity) return 0;
    }
    return 1;
}

int main(void) {
    static decoder_t d;
    uint64_t seed = 80211;
    for (unsigned layer = 0; layer < LAYERS; layer++)
        for (unsigned e = 0; e < DEGREE; e++) {
            unsigned column = e * 4 + (layer + e * (layer / 4)) % 4, shift = splitmix(&seed) % LIFT;
            for (unsigned z = 0; z < LIFT; z++) d.bit[layer * LIFT + z][e] = column * LIFT + (z + shift) % LIFT;
        }
    uint32_t checksum = 0;
    for (int signal = 10; signal <= 13; signal++) {
        unsigned failed = 0, sweeps = 0;
        for (int frame = 0; frame < FRAMES; frame++) {
            for (unsigned i = 0; i < BITS; i++) {
                uint64_t r = splitmix(&seed);
                d.belief[i] = clip(signal + (int)((r & 15) + (r >> 4 & 15) + (r >> 8 & 15) + (r >> 12 & 15)) - 30);
            }
            memset(d.message, 0, sizeof d.message);
            for (int iter = 0; iter < 20 && !parity_holds(&d); iter++, sweeps++)
                for (unsigned c = 0; c < CHECKS; c++) update_check(&d, c);
            failed += !parity_holds(&d);
            for (unsigned i = 0; i < BITS; i++) checksum = checksum * 17 + (uint8_t)d.belief[i];
        }
        printf("signal %d: %u frames lost, %u sweeps\n", signal, failed, sweeps);
    }
    printf("checksum %08x\n", checksum);
    return 0;
}
