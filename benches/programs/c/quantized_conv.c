// Applies a 3x3 convolution layer on 8-bit activations with requantization and ReLU.
#include <stdint.h>
#include <stdio.h>

enum { ROUNDS = 59 };

static uint32_t seed = 207;
static uint32_t next(void) { return (seed = seed * 1664525u + 1013904223u) >> 8; }

enum { SIDE = 28, IN = 24, OUT = 24 };
typedef struct { int8_t weight[OUT][3][3][IN]; int32_t bias[OUT]; int zero, scale; } Layer;

static void convolve(const Layer *l, const uint8_t *in, uint8_t *out, int side) {
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++)
            for (int o = 0; o < OUT; o++) {
                int32_t acc = l->bias[o];
                for (int ky = 0; ky < 3; ky++)
                    for (int kx = 0; kx < 3; kx++) {
                        int sy = y + ky - 1, sx = x + kx - 1;
                        if (sy < 0 || sx < 0 || sy >= side || sx >= side) continue;
                        const uint8_t *p = in + (sy * side + sx) * IN;
                        for (int c = 0; c < IN; c++) acc += (p[c] - l->zero) * l->weight[o][ky][kx][c];
                    }
                int64_t v = acc < 0 ? 0 : ((int64_t)acc * l->scale + 32768) >> 16;
                out[(y * side + x) * OUT + o] = v > 255 ? 255 : v;
            }
}

int main(void) {
    static Layer layer;
    static uint8_t in[SIDE * SIDE * IN], out[SIDE * SIDE * OUT];
    for (size_t i = 0; i < sizeof layer.weight; i++) ((unsigned char *)layer.weight)[i] = next();
    for (int o = 0; o < OUT; o++) layer.bias[o] = next() % 4000;
    layer.zero = 120 + next() % 16;
    layer.scale = 80 + next() % 40;
    uint32_t sum = 0;
    for (int r = 0; r < ROUNDS; r++) {
        for (size_t i = 0; i < sizeof in; i++) in[i] = next();
        convolve(&layer, in, out, SIDE);
        for (size_t i = 0; i < sizeof out; i++) sum = sum * 33 + out[i];
    }
    printf("%u\n", sum);
}
