// Encrypts packets of varied length in place with the ChaCha20 stream cipher.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef struct { uint32_t input[16]; } Cipher;

static inline uint32_t rotl(uint32_t v, int n) { return v << n | v >> (32 - n); }

static void quarter(uint32_t *x, int a, int b, int c, int d) {
    x[a] += x[b]; x[d] = rotl(x[d] ^ x[a], 16);
    x[c] += x[d]; x[b] = rotl(x[b] ^ x[c], 12);
    x[a] += x[b]; x[d] = rotl(x[d] ^ x[a], 8);
    x[c] += x[d]; x[b] = rotl(x[b] ^ x[c], 7);
}

static void keystream(Cipher *c, uint8_t out[64]) {
    uint32_t x[16];
    memcpy(x, c->input, sizeof x);
    for (int round = 0; round < 20; round += 2) {
        quarter(x, 0, 4, 8, 12); quarter(x, 1, 5, 9, 13); quarter(x, 2, 6, 10, 14); quarter(x, 3, 7, 11, 15);
        quarter(x, 0, 5, 10, 15); quarter(x, 1, 6, 11, 12); quarter(x, 2, 7, 8, 13); quarter(x, 3, 4, 9, 14);
    }
    for (int i = 0; i < 16; i++) {
        uint32_t word = x[i] + c->input[i];
        for (int k = 0; k < 4; k++) out[4 * i + k] = (uint8_t)(word >> 8 * k);
    }
    c->input[12]++;
}

static void encrypt_packet(Cipher *c, uint8_t *data, size_t length) {
    uint8_t block[64];
    while (length > 0) {
        size_t n = length < 64 ? length : 64;
        keystream(c, block);
        for (size_t i = 0; i < n; i++) data[i] ^= block[i];
        data += n;
        length -= n;
    }
}

int main(void) {
    static uint8_t packet[1500];
    Cipher c = {{0x61707865, 0x3320646e, 0x79622d32, 0x6b206574}};
    uint32_t seed = 5, hash = 0;
    for (int i = 4; i < 12; i++) c.input[i] = seed = seed * 69069u + 1;
    for (int p = 0; p < 80000; p++) {
        seed = seed * 69069u + 1;
        c.input[12] = 0;
        c.input[13] = p;
        encrypt_packet(&c, packet, 40 + (seed >> 8) % 1461);
    }
    for (size_t i = 0; i < sizeof packet; i++) hash = hash * 31 + packet[i];
    printf("%08x\n", hash);
    return 0;
}
