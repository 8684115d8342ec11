// Encodes interleaved stereo audio as 4-bit ADPCM, decodes it and measures the error.
#include <math.h>
#include <stdint.h>
#include <stdio.h>

#define FRAMES 48000
typedef struct { int predicted, index; } Channel;
static int steps[89];
static int16_t pcm[2 * FRAMES];
static uint8_t coded[FRAMES];

static int decode(Channel *c, int code) {
    int magnitude = code & 7, delta = (2 * magnitude + 1) * steps[c->index] >> 3;
    c->predicted += code & 8 ? -delta : delta;
    if (c->predicted > 32767) c->predicted = 32767;
    if (c->predicted < -32768) c->predicted = -32768;
    c->index += magnitude < 4 ? -1 : 2 * (magnitude - 3);
    if (c->index < 0) c->index = 0;
    if (c->index > 88) c->index = 88;
    return c->predicted;
}

static int encode(Channel *c, int sample) {
    int diff = sample - c->predicted, step = steps[c->index], code = 0;
    if (diff < 0) code = 8, diff = -diff;
    for (int bit = 4; bit; bit >>= 1, step >>= 1)
        if (diff >= step) code |= bit, diff -= step;
    decode(c, code);
    return code;
}

int main(void) {
    uint32_t seed = 21;
    for (int i = 0; i < 89; i++) steps[i] = (int)(7.3 * pow(1.1, i));
    for (int i = 0; i < 2 * FRAMES; i++) {
        seed = seed * 1664525u + 1013904223u;
        pcm[i] = (int16_t)(12000 * sin(i * (i & 1 ? 0.031 : 0.017))) + (int)(seed >> 22) - 512;
    }
    Channel in[2] = {{0}}, out[2] = {{0}};
    int64_t error = 0;
    for (int second = 0; second < 120; second++) {
        for (int i = 0; i < FRAMES; i++) coded[i] = encode(&in[0], pcm[2 * i]) | encode(&in[1], pcm[2 * i + 1]) << 4;
        for (int i = 0; i < FRAMES; i++) {
            int64_t l = decode(&out[0], coded[i] & 15) - pcm[2 * i];
            int64_t r = decode(&out[1], coded[i] >> 4) - pcm[2 * i + 1];
            error += l * l + r * r;
        }
    }
    printf("%lld\n", (long long)error);
    return 0;
}
