// Runs a quantized depthwise-separable network over spectrogram clips and tallies the words that it picks.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define FRAMES 64
#define WIDEST 64
#define KERNEL 5
#define LAYERS 4
#define CLIPS 800

typedef struct {
    int inputs, outputs, stride;
    int8_t *depthwise, *pointwise;
    int32_t bias[WIDEST], scale;
} Layer;

static uint32_t step(uint32_t *s) { return (*s = *s * 2891336453u + 12345u) >> 24; }

static int8_t *random_weights(size_t n, uint32_t *s) {
    int8_t *w = malloc(n);
    if (!w) exit(1);
    for (size_t i = 0; i < n; i++) w[i] = (int8_t)((int)step(s) - 128);
    return w;
}

static uint8_t requantize(int32_t acc, int32_t scale) {
    if (acc < 0) return 0;
    int64_t v = ((int64_t)acc * scale + (1 << 23)) >> 24;
    return v > 255 ? 255 : (uint8_t)v;
}

static int forward(const Layer *l, const uint8_t *in, int frames, uint8_t *out) {
    int produced = 0;
    for (int t = 0; t < frames; t += l->stride, produced++) {
        uint8_t mixed[WIDEST];
        for (int c = 0; c < l->inputs; c++) {
            int32_t acc = 0;
            for (int k = 0; k < KERNEL; k++) {
                int at = t + k - KERNEL / 2;
                if (at >= 0 && at < frames) acc += in[at * l->inputs + c] * l->depthwise[k * l->inputs + c];
            }
            mixed[c] = requantize(acc, 90000);
        }
        for (int o = 0; o < l->outputs; o++) {
            const int8_t *w = l->pointwise + o * l->inputs;
            int32_t acc = l->bias[o];
            for (int c = 0; c < l->inputs; c++) acc += mixed[c] * w[c];
            *out++ = requantize(acc, l->scale);
        }
    }
    return produced;
}

int main(void) {
    static const int widths[LAYERS + 1] = {40, 64, 48, 64, 12};
    uint32_t seed = 16000, checksum = 0;
    Layer net[LAYERS];
    for (int i = 0; i < LAYERS; i++) {
        net[i] = (Layer){.inputs = widths[i], .outputs = widths[i + 1], .stride = i == 2 ? 2 : 1, .scale = 45000};
        net[i].depthwise = random_weights(KERNEL * widths[i], &seed);
        net[i].pointwise = random_weights(widths[i] * widths[i + 1], &seed);
        for (int o = 0; o < net[i].outputs; o++) net[i].bias[o] = (int32_t)step(&seed) * 16;
    }
    int votes[12] = {0};
    for (int clip = 0; clip < CLIPS; clip++) {
        uint8_t buffer[2][FRAMES * WIDEST];
        int frames = FRAMES, score[12] = {0}, word = 0;
        for (int i = 0; i < FRAMES * 40; i++) buffer[0][i] = (uint8_t)(step(&seed) >> (i % 40 + clip) / 5 % 4);
        for (int i = 0; i < LAYERS; i++) frames = forward(&net[i], buffer[i & 1], frames, buffer[~i & 1]);
        for (int t = 0; t < frames; t++)
            for (int w = 0; w < 12; w++) score[w] += buffer[LAYERS & 1][t * 12 + w];
        for (int w = 1; w < 12; w++)
            if (score[w] > score[word]) word = w;
        votes[word]++;
        checksum = checksum * 257 + (uint32_t)score[word];
    }
    for (int w = 0; w < 12; w++) printf("%d%c", votes[w], w == 11 ? '\n' : ' ');
    printf("checksum %08x\n", checksum);
    for (int i = 0; i < LAYERS; i++) free(net[i].depthwise), free(net[i].pointwise);
    return 0;
}
