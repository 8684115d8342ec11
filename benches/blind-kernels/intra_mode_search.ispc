// Picks the cheapest intra prediction mode for each 4x4 luma block by Hadamard cost, and reports
// the mode, its cost, and the count and sum of the quantized coefficients.

enum IntraMode { MODE_DC, MODE_VERTICAL, MODE_HORIZONTAL, MODE_PAETH, MODE_COUNT };

struct EncoderSettings {
    int width, pitch, bitDepth;
    int qp, lambda;
    uint32 enabledModes;
};

struct Neighbours {
    int top[4], left[4], corner;
};

uniform EncoderSettings gEncoder = {512, 544, 8, 26, 4, 0xf};

static const uniform int kQuantScale[6] = {13107, 11916, 10082, 9362, 8192, 7282};
static const uniform int kModeBits[4] = {1, 3, 3, 4};

static inline int Sample(const void *uniform plane, const uniform EncoderSettings &s, int x, int y) {
    int at = max(y, 0) * s.pitch + max(x, 0);
    if (s.bitDepth > 8)
        return ((const uniform uint16 *uniform)plane)[at] & ((1 << s.bitDepth) - 1);
    return ((const uniform uint8 *uniform)plane)[at];
}

static inline int Predict(uniform int mode, const Neighbours &nb, int dc, uniform int x, uniform int y) {
    if (mode == MODE_DC)
        return dc;
    if (mode == MODE_VERTICAL)
        return nb.top[x];
    if (mode == MODE_HORIZONTAL)
        return nb.left[y];
    int guess = nb.top[x] + nb.left[y] - nb.corner;
    int dl = abs(guess - nb.left[y]), dt = abs(guess - nb.top[x]), dk = abs(guess - nb.corner);
    return (dl <= dt && dl <= dk) ? nb.left[y] : (dt <= dk ? nb.top[x] : nb.corner);
}

static inline void Butterfly(int v[], uniform int at, uniform int step) {
    int a = v[at] + v[at + step], b = v[at] - v[at + step];
    int c = v[at + 2 * step] + v[at + 3 * step], d = v[at + 2 * step] - v[at + 3 * step];
    v[at] = a + c;
    v[at + step] = b + d;
    v[at + 2 * step] = a - c;
    v[at + 3 * step] = b - d;
}

export void kernel(uniform float dst[], const uniform float src[], uniform int n) {
    const uniform EncoderSettings s = gEncoder;
    const uniform int columns = s.width / 4;
    const uniform int rows = n / 2 / columns;
    const uniform int shift = 15 + s.qp / 6;
    foreach (by = 0 ... rows, bx = 0 ... columns) {
        Neighbours nb;
        int block[16], best[16], dc = 4;
        nb.corner = Sample(src, s, 4 * bx - 1, 4 * by - 1);
        for (uniform int k = 0; k < 4; ++k) {
            nb.top[k] = Sample(src, s, 4 * bx + k, 4 * by - 1);
            nb.left[k] = Sample(src, s, 4 * bx - 1, 4 * by + k);
            dc += nb.top[k] + nb.left[k];
            for (uniform int x = 0; x < 4; ++x)
                block[4 * k + x] = Sample(src, s, 4 * bx + x, 4 * by + k);
        }
        int bestCost = 0x7fffffff, bestMode = MODE_DC;
        for (uniform int mode = 0; mode < MODE_COUNT; ++mode) {
            if (mode != MODE_DC && (s.enabledModes & (1 << mode)) == 0)
                continue;
            int residual[16], cost = s.lambda * kModeBits[mode];
            for (uniform int k = 0; k < 16; ++k)
                residual[k] = block[k] - Predict(mode, nb, dc >> 3, k & 3, k >> 2);
            for (uniform int k = 0; k < 4; ++k)
                Butterfly(residual, 4 * k, 1);
            for (uniform int k = 0; k < 4; ++k)
                Butterfly(residual, k, 4);
            for (uniform int k = 0; k < 16; ++k)
                cost += abs(residual[k]);
            if (cost < bestCost) {
                bestCost = cost;
                bestMode = mode;
                for (uniform int k = 0; k < 16; ++k)
                    best[k] = residual[k];
            }
        }
        int nonZero = 0, levelSum = 0;
        for (uniform int k = 0; k < 16; ++k) {
            int level = (abs(best[k]) * kQuantScale[s.qp % 6] + (1 << shift) / 3) >> shift;
            if (level != 0)
                ++nonZero;
            levelSum += level;
        }
        int at = 4 * (by * columns + bx);
        dst[at] = bestMode;
        dst[at + 1] = bestCost;
        dst[at + 2] = nonZero;
        dst[at + 3] = levelSum;
    }
    foreach (i = 4 * rows * columns ... 4 * n)
        dst[i] = 0.0f;
}
