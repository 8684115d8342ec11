// Cancels an acoustic echo with a normalized least-mean-squares adaptive filter.
#include <math.h>
#include <stdio.h>
#include <string.h>

#define TAPS 256
#define BLOCK 160
struct canceller { float weights[TAPS], history[TAPS + BLOCK], rate; };

static float white(unsigned *seed) {
    *seed = *seed * 196314165u + 907633515u;
    return (*seed >> 8) / 8388608.0f - 1.0f;
}

static float dot(const float *a, const float *b, int n) {
    float sum = 0;
    while (n--) sum += *a++ * *b++;
    return sum;
}

static void cancel(struct canceller *c, const float *mic, float *out) {
    float power = dot(c->history, c->history, TAPS);
    for (int n = 0; n < BLOCK; n++) {
        const float *x = c->history + n;
        out[n] = mic[n] - dot(c->weights, x, TAPS);
        float gain = c->rate * out[n] / (power + 1e-3f);
        for (int k = 0; k < TAPS; k++) c->weights[k] += gain * x[k];
        power += x[TAPS] * x[TAPS] - x[0] * x[0];
    }
    memmove(c->history, c->history + BLOCK, TAPS * sizeof(float));
}

int main(void) {
    struct canceller c = {.rate = 0.3f};
    float room[TAPS], mic[BLOCK], out[BLOCK], speech = 0;
    unsigned seed = 22222;
    for (int k = 0; k < TAPS; k++) room[k] = white(&seed) * expf((k - TAPS) / 50.0f);
    double before = 0, after = 0;
    for (int block = 0; block < 2400; block++) {
        for (int n = 0; n < BLOCK; n++) c.history[TAPS + n] = speech = 0.7f * speech + 0.3f * white(&seed);
        for (int n = 0; n < BLOCK; n++) mic[n] = dot(room, c.history + n, TAPS) + 0.01f * white(&seed);
        cancel(&c, mic, out);
        before += dot(mic, mic, BLOCK);
        after += dot(out, out, BLOCK);
    }
    printf("%.2f dB\n", 10 * log10(before / after));
    return 0;
}
